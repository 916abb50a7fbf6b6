"""A user's session with the real CompreFace SDK. It runs in an environment of its own, where Facesite is absent."""

import sys

from compreface import CompreFace

port, key, enrolled, probe, stranger = sys.argv[1:]
service = CompreFace("http://127.0.0.1", port).init_face_recognition(key)
faces, subjects = service.get_face_collection(), service.get_subjects()

added = faces.add(enrolled, "Ada Lovelace")
assert faces.list()["faces"] == [added]
assert subjects.add("Ben") == {"subject": "Ben"}
assert subjects.list() == {"subjects": ["Ada Lovelace", "Ben"]}

options = {"limit": 0, "det_prob_threshold": 0.8, "prediction_count": 1, "face_plugins": "landmarks", "status": True}
[face] = service.recognize(probe, options)["result"]
assert face["subjects"][0]["subject"] == "Ada Lovelace"
assert face["subjects"][0]["similarity"] >= 0.6
assert len(face["landmarks"]) == 5
assert service.recognize(stranger)["result"][0]["subjects"][0]["similarity"] < 0.4

assert faces.verify(probe, added["image_id"])["result"][0]["similarity"] >= 0.6
assert faces.verify(stranger, added["image_id"])["result"][0]["similarity"] < 0.4

assert subjects.update("Ada Lovelace", "Zoë") == {"updated": True}
assert faces.delete_all("")["code"] == 26
assert faces.delete(added["image_id"]) == {"image_id": added["image_id"], "subject": "Zoë"}
faces.add(probe, "Zoë")
assert faces.delete_all("Zoë") == {"deleted": 1}
assert subjects.delete("Zoë") == {"subject": "Zoë"}
assert subjects.delete_all() == {"deleted": 1}
print("passed")
