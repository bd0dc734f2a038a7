"""Local predictors that carry over between tasks (Ohigashi, Omori, Ishikawa and Morikawa)."""

from selfreg_ros.predictors.adapter import Adapter, Inputs
from selfreg_ros.predictors.learner import PredictiveLearner

__all__ = ["Adapter", "Inputs", "PredictiveLearner"]
