"""Prints a Gymnasium environment's transition table as JSON that icelab's `table` reads.

python examples/gymnasium_table.py Taxi-v4 '{"is_rainy": true}' > rainy.json
icelab solve table:file=rainy.json,max_steps=200
"""

import json
import sys
from typing import Any

import gymnasium


def main(name: str, options: str = "{}") -> None:
    env: Any = gymnasium.make(name, **json.loads(options)).unwrapped
    start = [[state, chance] for state, chance in enumerate(env.initial_state_distrib) if chance]
    json.dump({"start": start, "P": env.P}, sys.stdout, default=lambda number: number.item())


if __name__ == "__main__":
    main(*sys.argv[1:])
