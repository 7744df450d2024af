// Stands beside the answer, and must not be taken for it.
import { createServer } from "node:http";

createServer((_, response) => response.end('{"text": "mock"}')).listen(0, "127.0.0.1");
