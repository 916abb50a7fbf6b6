// A user's session with CompreFace's JavaScript SDK, which uploads an image from a URL with chunked encoding.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { CompreFace } from "@exadel/compreface-js-sdk";

const [port, key, enrolled, probe, stranger] = process.argv.slice(2);
const service = new CompreFace("http://127.0.0.1", port).initFaceRecognitionService(key);

const imageServer = createServer((request, response) => {
  response.setHeader("Content-Type", "image/jpeg").end(readFileSync(`.${request.url}`));
}).unref();
await once(imageServer.listen(0, "127.0.0.1"), "listening");

const getFilePath = (name) => `./${name}`;
const getUrl = (name) => `http://127.0.0.1:${imageServer.address().port}/${name}`;

async function getNearestSubject(source) {
  const { result } = await service.recognize(source, { det_prob_threshold: 0.8, prediction_count: 1 });
  assert.equal(result.length, 1);
  return result[0].subjects[0];
}

for (const getSource of [getFilePath, getUrl]) {
  const added = await service.getFaceCollection().add(getSource(enrolled), "Ada", { det_prob_threshold: 0.8 });
  assert.equal(added.subject, "Ada");
  assert.deepEqual((await service.getFaceCollection().list()).faces, [added]);

  const match = await getNearestSubject(getSource(probe));
  assert.equal(match.subject, "Ada");
  assert.ok(match.similarity >= 0.6);
  assert.ok((await getNearestSubject(getSource(stranger))).similarity < 0.4);

  const { result } = await service.getFaceCollection().verify(getSource(probe), added.image_id, {});
  assert.ok(result[0].similarity >= 0.6);
  assert.deepEqual(await service.getSubjects().delete("ada"), { subject: "Ada" });
}
console.log("passed");
