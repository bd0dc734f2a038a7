"""The law "this action does nothing at this symbol", judged on the log's tallies."""

from __future__ import annotations

from math import lgamma

import numpy as np

from selfreg_ros.jit import inline, kernel
from selfreg_ros.learning.log import (
    ARRIVED,
    BITS,
    CHANGED,
    ENTERED,
    LEAD,
    LEFT_BY,
    LONGEST,
    SAME,
    USUAL,
)
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.hmm import NO_ACTION

SURE = 4.6  # nats; a hundred to one
UNUSED = 0.3  # nats for a wall, from each arrival that did not come through it
MOST_TESTS = 40  # tries of one action at one symbol, before its law is left as it stands
EXCEPTIONS = 0.01  # how often even a clean world breaks a law, by a door or a kidnapping
RARE_EXCEPTIONS = 0.002  # the same where the wall may instead be a very long corridor
ENDLESS = 64  # a run without a change of symbol after which one change may be an exception
IDLE = 2.0  # log odds at which an action is taken to do nothing anywhere
HABITUAL = 0.45  # lead, for each change of symbol, that makes one outcome the usual one
PLAIN = 0.3  # sameness above which staying put says too little to explain an arrival away
MANY = 12  # tries without a change that outweigh any number of arrivals
WARP_SHARE = 0.15  # of the arrivals at a symbol
MISREAD = 0.02  # how often a well-seen transition is wrong all the same
WAY_IN = 0.3  # share of the entries to a symbol that come by one of its openings
CHARTED = 0.3  # nats that the steps must outweigh for each state at which a wall is charted
NOISY_SURE = 3.0  # nats; under noise each transition is tried again anyway
LIKELY = 0.7  # where walls cannot be seen, those that a symbol seems to show may be chance

# What judging a rule can find.
RESTATED, OVERTURNED = 1, 2


@inline
def _log_beta_binomial(same: float, changed: float, mean: float, weight: float) -> float:
    a, b = mean * weight, (1.0 - mean) * weight
    rise = lgamma(a + same) - lgamma(a) + lgamma(b + changed) - lgamma(b)
    return rise - lgamma(weight + same + changed) + lgamma(weight)


@kernel
def is_proven(tallies: np.ndarray, action: int, undoer: int) -> bool:
    """Had the action moved among look-alikes, its undoer would not have changed the symbol."""
    return 0 <= undoer < BITS and tallies[action, LEFT_BY] >> undoer & 1 == 1


@inline
def _clean_odds(
    priors: Priors, tallies: np.ndarray, symbol: int, action: int
) -> tuple[float, bool]:
    """Log odds that an action does nothing at one symbol, and whether they need no more tests."""
    about, same = priors.actions[action], tallies[action, SAME]
    proven = is_proven(tallies, action, about.undoer) and priors.bump == 0.0
    # Having come here by the action's undoer shows that the action leads away, warps aside.
    came, arrivals = tallies[about.undoer, ARRIVED] if about.undoer >= 0 else 0, 0
    for each in range(len(tallies)):
        arrivals += tallies[each, ARRIVED]
    rare = same >= MANY or (came < WARP_SHARE * arrivals + 1 and same > 1)
    warped = proven or tallies[action, LONGEST] >= ENDLESS or (priors.sameness < PLAIN and rare)
    against = tallies[action, CHANGED] + (0 if warped else came)
    # An undoer that is no wall, and has led from one look-alike to another, shows that too.
    if about.undoer >= 0 and not proven and tallies[about.undoer, CHANGED] > 0:
        walled = priors.bump > 0.0 or priors.rules[symbol, about.undoer].blocked > 0.5
        against += not walled and tallies[about.undoer, SAME] > 1
    if against == 0:
        odds = about.idleness - same * np.log(priors.sameness) + 2 * SURE * proven
        if came and not proven:  # only a warp could have led here through a wall
            return odds, tallies[action, LONGEST] >= MANY
        # Were there a way out, some of the arrivals would probably have come by it.
        unused = UNUSED * arrivals * (about.undoer >= 0 and same > 0)
        return odds, odds + unused >= SURE or about.idleness > IDLE
    # A random symbol or a kidnapping must not overturn a wall for which there are other grounds.
    seldom = about.undoer >= 0 and priors.sameness < PLAIN and came < WARP_SHARE * arrivals
    idle = about.idleness > IDLE or (about.undoer < 0 and about.idleness > 0.0 and same >= MANY)
    endless = tallies[action, LONGEST] >= ENDLESS and came < WARP_SHARE * arrivals + 1
    if priors.bump > 0.0 or not (proven or seldom or idle or endless):
        return -SURE, True
    odds = about.idleness + SURE * proven + seldom * min(UNUSED * arrivals, SURE)
    rate = EXCEPTIONS if proven or seldom or idle else RARE_EXCEPTIONS
    odds += against * np.log(rate) + same * np.log1p(-rate)
    odds -= _log_beta_binomial(same, against, priors.sameness, 2.0)
    return odds, odds < 0.0 or proven or about.undoer < 0 or tallies[action, LONGEST] >= MANY


@inline
def _wall_odds(priors: Priors, same: int, changed: int, steady: float) -> float:
    """Nats for a wall, at which the symbol stays as often as `steady`, against a real move."""
    wall = _log_beta_binomial(same, changed, steady, 25.0)
    return wall - _log_beta_binomial(same, changed, priors.sameness, 6.0)


@inline
def _noisy_odds(
    priors: Priors, tallies: np.ndarray, symbol: int, action: int
) -> tuple[float, bool]:
    """As `_clean_odds`. A rare symbol is often noise, so the raw tallies have a limited say."""
    same, changed = tallies[action, SAME], tallies[action, CHANGED]
    odds = priors.actions[action].idleness + min(_entry_odds(priors, tallies, action), 0.0)
    raw = _wall_odds(priors, same, changed, (1.0 - priors.noise) ** 2)
    if symbol < len(priors.firm):
        witness = priors.firm[symbol, action]
        odds += witness.alike * np.log1p(-MISREAD) + witness.unlike * np.log(MISREAD)
        odds -= _log_beta_binomial(witness.alike, witness.unlike, priors.sameness, 6.0)
        # The chart follows the law, so only the steps themselves can overturn it.
        against = min(0.0, _wall_odds(priors, witness.stayed, witness.changed, 1.0 - priors.noise))
        against += min(0.0, _undoer_odds(priors, symbol, action))
        if against < -SURE - CHARTED * witness.alike:
            return min(odds + raw, against), True
    sure = abs(odds + raw) >= NOISY_SURE or same + changed >= MOST_TESTS
    return odds + min(max(raw, -SURE), SURE), sure


@inline
def _entry_odds(priors: Priors, tallies: np.ndarray, action: int) -> float:
    """Nats for a wall: the symbol is not entered through it. No chart has a say in this."""
    undoer, elsewhere = priors.actions[action].undoer, 0
    if undoer == NO_ACTION:
        return 0.0
    for each in range(len(tallies)):
        elsewhere += tallies[each, ENTERED] * (each != undoer and priors.actions[each].undoer >= 0)
    echoes = 2 * tallies[undoer, SAME] * priors.noise**2 / priors.n_symbols
    through, stray = max(0.0, tallies[undoer, ENTERED] - echoes), EXCEPTIONS / 3 + priors.noise / 12
    wall = through * np.log(stray) + elsewhere * np.log1p(-stray)
    return wall - _log_beta_binomial(through, elsewhere, WAY_IN, 3.0)


@inline
def _undoer_odds(priors: Priors, symbol: int, action: int) -> float:
    """Nats for a wall: the undoer then leads away, but leads back after a step to a look-alike."""
    undoer = priors.actions[action].undoer
    if undoer == NO_ACTION or priors.rules[symbol, undoer].blocked > 0.5:
        return np.inf
    witness, stays = priors.firm[symbol, action], priors.slip + MISREAD
    returns = max(2 * stays, (1.0 - priors.slip) * (1.0 - priors.noise))
    odds = witness.returned * np.log(stays / returns)
    return odds + witness.left * np.log((1.0 - stays) / max(MISREAD, 1.0 - returns))


@kernel
def unproven_walls(priors: Priors) -> np.ndarray:
    """(symbols, actions) the walls that may yet be steps to a look-alike."""
    found = np.zeros(priors.firm.shape, np.bool_)
    for symbol in range(len(found)):
        for action in range(len(priors.actions)):
            witness = priors.firm[symbol, action]
            if priors.rules[symbol, action].blocked > 0.5 and witness.alike > 0:
                few = witness.returned + witness.left < MOST_TESTS
                found[symbol, action] = few and _undoer_odds(priors, symbol, action) < NOISY_SURE
    return found


@kernel
def judge(priors: Priors, tallies: np.ndarray, symbols: np.ndarray) -> int:
    found = 0
    for symbol in symbols:
        for action in range(tallies.shape[1]):
            rule, about = priors.rules[symbol, action], priors.actions[action]
            same, changed = tallies[symbol, action, SAME], tallies[symbol, action, CHANGED]
            if priors.noise == 0.0:
                odds, sure = _clean_odds(priors, tallies[symbol], symbol, action)
                certain = priors.bump == 0.0 or about.moves == 0
                blocked = priors.bump if odds <= 0.0 else 1.0 if certain else LIKELY
            else:
                odds, sure = _noisy_odds(priors, tallies[symbol], symbol, action)
                same, changed = 0, 0
                if symbol < len(priors.firm):
                    witness = priors.firm[symbol, action]
                    same, changed = witness.alike, witness.unlike
                blocked = 1.0 / (1.0 + np.exp(-min(max(odds, -7.0), 7.0)))
                blocked = max(blocked, priors.bump)
            sure |= same + changed >= MOST_TESTS
            if about.turns:
                blocked, sure = 0.0, True
            flipped = (blocked > 0.5) != (rule.blocked > 0.5)
            found |= RESTATED if flipped or sure != rule.sure else 0
            found |= OVERTURNED if flipped and same > 0 and same + changed > 1 else 0
            rule.blocked, rule.sure = blocked, sure
            repeat = (same + 3.0 * priors.sameness) / (same + changed + 3.0)
            rule.repeat = min(max(repeat, 0.02 + priors.slip), 0.97)
            if priors.bump > 0.0:  # the tallies cannot tell a bump from a look-alike
                rule.repeat = min(rule.repeat, 1.0 / priors.n_symbols + 0.1)
            lead, changes = tallies[symbol, action, LEAD], tallies[symbol, action, CHANGED]
            rule.usual = tallies[symbol, action, USUAL]
            rule.habit = (
                min(lead / (lead + 1.0), 0.95) if lead > max(1.0, HABITUAL * changes) else 0.0
            )
            arrived = tallies[symbol, action, ARRIVED]
            rule.arrival = (arrived + 0.5) / (max(about.moves, arrived) + 0.5 * priors.n_symbols)
    return found
