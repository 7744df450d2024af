package quote;

/** Just enough JSON for one text field. */
final class Json {
    static String field(String json, String name) {
        int key = json.indexOf('"' + name + '"');
        if (key < 0) {
            throw new IllegalArgumentException("no " + name);
        }
        StringBuilder text = new StringBuilder();
        for (int at = json.indexOf('"', key + name.length() + 2) + 1; json.charAt(at) != '"'; at++) {
            if (json.charAt(at) != '\\') {
                text.append(json.charAt(at));
            } else if (json.charAt(++at) == 'u') {
                text.append((char) Integer.parseInt(json.substring(at + 1, at + 5), 16));
                at += 4;
            } else {
                text.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(json.charAt(at))));
            }
        }
        return text.toString();
    }

    static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
        }
        return json.append('"').toString();
    }
}
