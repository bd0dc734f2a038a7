"""Compile or load every kernel ahead of time, so that no step of a run has to."""

from __future__ import annotations

import gc
from functools import cache

import numpy as np

from selfreg_ros.estimation.estimator import Estimator
from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.flaws import exceptions
from selfreg_ros.learning.geometry import Geometry
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.learner import Learner
from selfreg_ros.learning.splitting import branch_off
from selfreg_ros.learning.walls import is_proven, unproven_walls
from selfreg_ros.model.baum_welch import expected_counts
from selfreg_ros.model.graph import equivalents
from selfreg_ros.model.hmm import NO_ACTION
from selfreg_ros.model.separation import separating_word
from selfreg_ros.model.viterbi import viterbi
from selfreg_ros.planning.identification import identify
from selfreg_ros.planning.search import Search


@cache
def warm_up() -> None:
    """Walk to and fro in a corridor of three cells, and run each kind of update on that."""
    learner = Learner(2)
    model, log, action = learner.model, learner.log, NO_ACTION
    estimator = Estimator(2, model=model)
    for time in range(16):
        symbol = (0, 1, 2, 1)[time % 4]
        learner.learn(action, symbol, estimator.estimate(action, symbol))
        action = time // 2 % 2
    identify(model, np.random.default_rng(0))
    Search().to_state(model, 0)
    separating_word(model.symbols, model.targets, 0, 0)
    viterbi(model.hmm(), *log.steps)
    expected_counts(model.hmm(), *log.steps)
    draft = Charted(Laws(2, Geometry(1, (0, 0), (((0, 0), (0, 1)),))), log, learner.config)
    draft.advance(log, log.length)
    draft.cost(log, np.arange(log.length), log.steps.surprisals())
    draft.whereabouts(log, estimator.estimate(action, 0))
    draft.laws.priors = draft.laws.priors._replace(noise=0.1, slip=0.1)
    draft.refit(log)
    draft.merge(log, 0, 0)
    draft.merge_any(log)
    draft.mend_run(log)
    draft.chart.links["target"][1, 0] = 0  # which the log contradicts
    way = draft.contradictions(log)[0].way
    branch_off(draft.chart.with_room(len(way)), draft.laws.priors, way, 0)
    unproven_walls(draft.laws.priors)
    is_proven(log.tallies[0], 0, 1)
    exceptions(draft.chart, draft.laws.priors)
    draft.chart.cells["trouble"] = np.iinfo(np.int16).max
    draft.relearn_trouble(log)
    learner.examiner.trials.plan(learner.draft, model, 1)
    model.reachable()
    equivalents(np.zeros(2, np.int32), np.zeros((2, 1), np.int32))
    gc.freeze()  # or a full collection, over all of numba's objects, would stall some step
