"""Serves as release 0.1.0 did on a busy machine: it ignores newer keys, and its workers got no CPU time.

The first argument is the real program. Requests and answers pass through descriptor 3.
"""

import json
import os
import socket
import sys

ours, theirs = socket.socketpair()
os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), 3)])
theirs.close()
parent, answers = socket.socket(fileno=3), ours.makefile()

for line in parent.makefile():
    request = json.loads(line)
    del request["parts_as_json"]
    if request["request"] == "measure":
        del request["arguments"]["undisturbed"]
    ours.sendall(json.dumps(request).encode() + b"\n")
    answer = next(message for message in map(json.loads, answers) if "alive" not in message)
    if request["request"] == "measure":
        repetition = json.loads(answer["answer"]["repetition"])
        assert not {"dropped_seconds", "retakes", "disturbed"} & set(repetition)
        repetition.update(cpu_seconds=0, voluntary_switches=0, involuntary_switches=1)
        answer["answer"]["repetition"] = json.dumps(repetition)
    parent.sendall(json.dumps(answer).encode() + b"\n")
    if request["request"] == "finish":
        break
