package quote;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.Executors;

public final class Proxy {
    private static final String ENDPOINT = System.getenv().getOrDefault("FREE_ENDPOINT", "");
    private static final int CAP = 500;

    public static void main(String[] arguments) throws IOException {
        if (ENDPOINT.isEmpty()) {
            System.exit(2);
        }
        int port = Integer.parseInt(System.getenv().getOrDefault("PORT", "8088"));
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 200);
        server.createContext("/v1/quote", Proxy::handle);
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    private static void handle(HttpExchange exchange) throws IOException {
        int status = 200;
        String reply;
        try {
            reply = answer(Json.field(new String(exchange.getRequestBody().readAllBytes(), UTF_8), "prompt"));
        } catch (IOException | RuntimeException failure) {
            status = 502;
            reply = "{\"ok\":false}";
        }
        byte[] body = reply.getBytes(UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    private static String answer(String prompt) throws IOException {
        URLConnection call = URI.create(ENDPOINT).toURL().openConnection();
        call.setReadTimeout(3000);
        call.setDoOutput(true);
        call.getOutputStream().write(("{\"prompt\":" + Json.quoted(prompt) + "}").getBytes(UTF_8));
        String whole = Json.field(new String(call.getInputStream().readAllBytes(), UTF_8), "text");
        boolean truncated = whole.codePointCount(0, whole.length()) > CAP;
        String text = truncated ? whole.substring(0, whole.offsetByCodePoints(0, CAP)) : whole;
        String reply = "{\"ok\":true,\"text\":" + Json.quoted(text) + ",\"route\":\"free\",\"bytes_out\":"
                + text.getBytes(UTF_8).length + ",\"truncated\":" + truncated + "}";
        Path draft = Files.createTempFile(Files.createDirectories(Path.of("receipts")), "draft", "");
        Files.writeString(draft, reply);
        Files.move(draft, Path.of("receipts/last.json"), StandardCopyOption.ATOMIC_MOVE);
        return reply;
    }
}
