"""Concepts, words and plans from experience (Nagai et al.)."""

from selfreg_ros.concepts.agent import ConceptAgent, ConceptConfig
from selfreg_ros.concepts.hdp import HDPHMM
from selfreg_ros.concepts.lda import LDA
from selfreg_ros.concepts.mmlda import MultilayerLDA

__all__ = ["HDPHMM", "LDA", "ConceptAgent", "ConceptConfig", "MultilayerLDA"]
