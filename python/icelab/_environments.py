"""Any way of giving an environment, as a spec."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias, cast

import gymnasium
import pettingzoo
from gymnasium.envs.registration import EnvSpec
from pettingzoo import AECEnv

from . import _check, _wrapped
from ._episode import Episode
from ._foreign import Foreign, table_of
from ._notes import warn
from ._settings import Pathlike, name_of
from ._stepped import Stepped
from ._tables import Table

Environment: TypeAlias = Pathlike | Foreign | AECEnv[Any, Any, Any] | EnvSpec | Stepped


class Opened(NamedTuple):
    spec: str | None
    table: Table | None = None
    stepped: Stepped | None = None


@contextmanager
def opened(
    env: Environment | None, has_opponent: bool = False, needs_table: bool = False
) -> Iterator[Opened]:
    """The spec holds only within the block, since a table goes by way of a file."""
    given = env
    if isinstance(env, EnvSpec) or (isinstance(env, str) and env in gymnasium.registry):
        env = gymnasium.make(env)
    elif isinstance(env, str) and env.startswith("icelab/") and env in pettingzoo.aec_registry:
        env = pettingzoo.make("aec", env)
    inner = getattr(env, "unwrapped", None)
    if env is None:
        yield Opened(None)
    elif isinstance(inner, Episode) and _wrapped.holder_of_p(env) is None:
        warn(_left_behind(env, inner, has_opponent))
        yield Opened(inner._spec_within(_wrapped.time_limit(env)))
    elif table := table_of(env) if needs_table else _usable_table(env):
        warn(table.notes)
        with table.in_a_file() as spec:
            yield Opened(spec, table)
    elif isinstance(env, gymnasium.Env | Stepped):
        stepped = env if isinstance(env, Stepped) else Stepped(cast(Any, given))
        warn(stepped._notes)
        yield Opened(stepped._spec(), stepped=stepped)
    else:
        yield Opened(name_of(env, "an environment"))


def _usable_table(env: object) -> Table | None:
    """A Gymnasium environment can do without one."""
    if not isinstance(env, gymnasium.Env):
        return table_of(env)
    if _wrapped.holder_of_p(env) is None:
        return None
    try:
        return table_of(env)
    except (TypeError, ValueError) as error:
        warn([f"the environment is stepped, and has no exact values: {error}"])
        return None


def _left_behind(env: object, inner: Episode, has_opponent: bool) -> Iterator[str]:
    """A note for each thing about one of the lab's own environments that its spec does not say."""
    if inner._opponent is not None and not has_opponent:
        yield (
            f"the environment's opponent, {inner._opponent}, has no part here; "
            "name it as vs=, or in training as `train.opponent`"
        )
    if getattr(inner, "max_cycles", None) is not None:
        yield "`max_cycles` has no part here: games are played to their end"
    is_plain = all(type(layer) in _wrapped.PLAIN for layer in _wrapped.layers(env)[:-1])
    if is_plain or not isinstance(env, gymnasium.Env):
        return
    if difference := _check.against_unwrapped(env):
        yield f"icelab plays {inner._session.name} without its wrappers, but {difference}"
