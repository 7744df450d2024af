// It ignores PORT, takes a second to end, and has a long SHA and a further field.
const body = JSON.stringify({ rev: "DEADBEEF".repeat(5), ok: true, uptime: 0 });
require("node:http").createServer((_, response) => response.end(body)).listen(8080, "localhost");
process.on("SIGTERM", () => setTimeout(process.exit, 1000));
