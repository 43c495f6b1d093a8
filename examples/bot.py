"""A bot that speaks both of icelab's protocols, and plays at random.

icelab compare 'program:cmd=["python3","examples/bot.py"]' heuristic --env fish --episodes 10
"""

import json
import random
import sys


def main() -> None:
    for line in sys.stdin:
        if not line.startswith("{"):
            # The tournament: a move number and a score, then the rows. One answer, and the end.
            print("RND", random.choice("HBGD"))
            return
        request = json.loads(line)
        print(json.dumps({"move": random.choice(request["legal"])}), flush=True)


if __name__ == "__main__":
    main()
