"""Which of several accounts of the log to believe."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.commit import NOISY, SLIPPED, UPSET
from selfreg_ros.learning.cost import Cost
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.folded import WINDOW, Folded
from selfreg_ros.learning.log import Log

YOUTH = 2500  # steps during which the laws are reconsidered even without a surprise
MATURE = 60  # states from which a chart gives way only to one with far fewer upsets
VARIED = 7  # symbols; with fewer, a flawless chart may still be a loop unrolled
RARELY = 40  # states for each upset that a warp or a door would explain
FORESEEN = 12  # right predictions that excuse one upset
MARGIN = 3.0  # nats by which a draft must win
SIMPLICITY = 10.0  # nats in favour of no bumps, and of no noise
FOLD_HANDICAP = 1.5  # a fold can fit any short log, and so must be much the cheaper
RETREAD = 12  # steps for each state of a fold, from which its loops are real
SPARE = 0.5  # nats against a chart for each state that such a fold does without
BLOATED, LATEST = 1.4, 400  # times the states that make a draft suspect; steps that may clear it
EXCUSED = UPSET | NOISY | SLIPPED
EXPLAINED = 0.9  # share of the log that a fold must explain to replace a chart


def choose(log: Log, current: Draft, drafts: list[Charted], bumps: bool, proven: bool) -> Draft:
    """The cheapest chart that earns its place, or else a fold.

    `bumps` allows unseen walls, and `proven` says that the current draft has once been done.
    """
    times = log.instructive(log.length)
    times = times[times >= current.born]
    gains = log.steps.picked(times).surprisals()
    chosen, best = None, np.inf
    for draft in _contenders(log, current, drafts, proven):
        cost, priors = draft.cost(log, times, gains), draft.laws.priors
        excuses = bool(priors.bump) + bool(priors.noise)
        score = cost.nats + SIMPLICITY * excuses - MARGIN * (draft is current)
        reigning = draft is current
        eligible = (proven and reigning) or _earns_its_place(cost, gains.sum(), excuses, reigning)
        if score < best and eligible and (bumps or not priors.bump):
            chosen, best = (draft, cost), score
    if chosen is None:
        return current if isinstance(current, Folded) or len(times) > WINDOW else _fold(log)
    draft, cost = chosen
    if isinstance(current, Folded) or len(times) < (YOUTH if draft.laws.complete else 8 * YOUTH):
        fold = current if isinstance(current, Folded) else _fold(log)
        if _fold_wins(fold, fold.cost(log, times, gains), draft, best, len(times)):
            return fold
    priors = draft.laws.priors
    if priors.noise and draft is not current:  # halfway, as a young chart hides some of each
        noise, slip = (priors.noise + 1.15 * cost.noise) / 2, (priors.slip + cost.slip) / 2
        draft.laws.set_levels(noise, slip)
    return draft


def is_sound(draft: Charted, log: Log) -> bool:
    """Whether a draft without noise or bumps has no more upsets than warps or doors would cause."""
    priors, chart = draft.laws.priors, draft.chart
    if priors.noise or priors.bump or log.n_symbols < VARIED:
        return False
    upsets = chart.totals["upsets"][0] + (draft.path["marks"] & UPSET).any()
    return bool(upsets <= chart.size / RARELY)


def is_flawless(draft: Charted) -> bool:
    return not (draft.chart.totals["upsets"][0] or (draft.path["marks"] & UPSET).any())


def _contenders(log: Log, current: Draft, drafts: list[Charted], proven: bool) -> list[Charted]:
    if not isinstance(current, Charted):
        return drafts
    drafts = [draft for draft in drafts if not _excuses_nothing(draft, current, log)]
    if not proven and any(_outdates(draft, current, log) for draft in drafts):
        return drafts
    young = current.chart.size <= MATURE and not proven
    drafts = [draft for draft in drafts if not _is_needless(draft, current, log, proven)]
    return [*(draft for draft in drafts if young or _may_replace(draft, current, log)), current]


def _excuses_nothing(draft: Charted, current: Charted, log: Log) -> bool:
    """Whether a draft has noise, or fewer laws, where a smaller chart fits the whole log."""
    weaker = draft.laws.priors.noise or not draft.laws.complete
    if current.laws.priors.noise or not (weaker and current.laws.complete):
        return False
    return draft.chart.size >= current.chart.size and current.fits(log)


def _outdates(draft: Charted, current: Charted, log: Log) -> bool:
    """Whether a draft needs none of the current one's excuses, or is it again under new laws."""
    old, new = current.laws.priors, draft.laws.priors
    if is_sound(draft, log) and (old.bump or old.noise):
        return draft.laws.complete
    if old.bump and not (new.bump or new.noise) and is_flawless(draft):
        return draft.laws.complete
    changed = current.overturned or draft.laws.geometry != current.laws.geometry
    bloated = draft.chart.size > 1.5 * current.chart.size + 2 * MATURE
    # A loop through a warp passes for a turn, but a true turn makes a sound chart smaller.
    if len(new.motions) > len(old.motions) and is_sound(current, log):
        bloated = draft.chart.size > max(current.chart.size, MATURE)
    return changed and not bloated and old.bump == new.bump and not (old.noise or new.noise)


def _is_needless(draft: Charted, current: Charted, log: Log, proven: bool) -> bool:
    """To replace a proven chart, or with far more states, a draft must do better on the latest
    steps, and not only on a past that has since been mended."""
    new, old = (
        np.count_nonzero(each.full_trail(log.length).marks[-LATEST:] & EXCUSED)
        for each in (draft, current)
    )
    bloated = draft.chart.size > BLOATED * current.chart.size and log.length > LATEST
    mended = current.laws.priors.noise and (current.full_trail(log.length).states < 0).any()
    same_laws = draft.laws.geometry == current.laws.geometry
    return bool((proven or bloated or (mended and same_laws)) and new >= old)


def _may_replace(draft: Charted, current: Charted, log: Log) -> bool:
    """A rebuild has no say in which steps were taken, so it makes mistakes of its own."""
    new, old = (
        np.count_nonzero(each.full_trail(log.length).marks[current.born :] & UPSET)
        for each in (draft, current)
    )
    return draft.laws.geometry != current.laws.geometry or bool(2 * new < old)


def _earns_its_place(cost: Cost, without_model: float, excuses: int, reigning: bool) -> bool:
    """Laws must compress the log or, while there is little to compress, be nearly flawless."""
    if cost.nats + SIMPLICITY < without_model * (1.1 if reigning else 0.95):
        return True
    flawless = cost.upsets <= 2 * reigning + cost.foreseen / FORESEEN
    return flawless and cost.foreseen > 1 and not excuses


def _fold_wins(fold: Folded, cost: Cost, chart: Charted, to_beat: float, steps: int) -> bool:
    if cost.explained <= EXPLAINED:
        return False
    size, spare = fold.chart.size, chart.chart.size - fold.chart.size
    if spare > size and steps > RETREAD * size and cost.nats < to_beat + SPARE * spare:
        return True  # the chart has unrolled a loop, which costs it next to nothing
    settled = fold.chart.links["wanted"].mean() < 1 - EXPLAINED
    clearly = settled and FOLD_HANDICAP * cost.nats + MARGIN < to_beat
    return bool(clearly or (not chart.laws.complete and cost.nats < to_beat))


def _fold(log: Log) -> Folded:
    fold = Folded.of(log)
    fold.audit(log)
    return fold
