"""One name's documents in, its people out. A result depends on those documents and the settings alone."""

from collections.abc import Sequence

import numpy as np

from tracker.compiled import Array
from tracker.config.names import NamesConfig
from tracker.config.text import TextConfig
from tracker.errors import RecordError
from tracker.names.auto import auto_clusters
from tracker.names.labels import WeightedTerms, keywords, labels
from tracker.names.mentions import Name
from tracker.names.messages import Cluster, Document, NameResult
from tracker.names.model import Model, shipped_model
from tracker.names.paper import paper_clusters, tf_idf
from tracker.names.ranking import filled_ranks, ranked
from tracker.names.words import WordReader


class Disambiguator:
    """Not thread-safe."""

    def __init__(self, config: TextConfig | None = None, model: Model | None = None) -> None:
        self._reader, self._model = WordReader(config or TextConfig()), model or shipped_model()

    def people(self, name: str, documents: Sequence[Document], config: NamesConfig | None = None) -> NameResult:
        """The documents have distinct ids, and their `text` is all that is read of their content."""
        config = config or NamesConfig()
        require_within_limit(len(documents), config)
        if not documents:
            return NameResult(name, config.method, config.ranking, [])
        clusters, terms, place = self._clusters(Name(name), documents, config)
        clusters = np.unique(clusters, return_inverse=True)[1]
        keywords_of = keywords(terms, clusters)
        label_of = labels(keywords_of)
        clusters, people = clusters[place], []
        ranks = filled_ranks([document.rank for document in documents])
        for score, members in ranked(clusters.tolist(), ranks, config.ranking, config.top_k):
            cluster = clusters[members[0]]
            ids = [str(documents[member].id) for member in members]
            people.append(Cluster(ids, score, label_of[cluster], keywords_of[cluster]))
        return NameResult(name, config.method, config.ranking, people)

    def warm_up(self) -> None:
        """Load the word lists and the compiled code now."""
        self.people("Ann Lee", [Document(1, "Ann Lee paints"), Document(2, "Ann Lee sings in a café")])

    def _clusters(
        self, name: Name, documents: Sequence[Document], config: NamesConfig
    ) -> tuple[Array, WeightedTerms, Array]:
        """A cluster for each document of the terms' table, those terms, and each given document's place in it."""
        if config.method == "auto":
            return auto_clusters(name, documents, config.k, self._reader, self._model)
        k = config.k or len(np.unique(auto_clusters(name, documents, None, self._reader, self._model)[0]))
        terms = tf_idf(self._reader.read([document.full_text() for document in documents], name.spellings))
        clusters = paper_clusters(terms.table, terms.weights, config.method, k, config.svd_rank, config.seed)
        return clusters, terms, np.arange(len(documents))


def require_within_limit(documents: int, config: NamesConfig) -> None:
    if documents > config.max_documents:
        raise RecordError(
            f"{documents:,} documents under one name, above names.max_documents ({config.max_documents:,})"
        )
