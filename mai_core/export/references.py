"""The sources that a methods paragraph cites, and the words for a method with its source and settings."""

from mai_core.pipeline.registry import ALGORITHMS, METHODS
from mai_core.pipeline.settings import Settings

# Each source's full reference, by its citation in the text.
REFERENCES = {
    "Caliński and Harabasz, 1974": "Caliński, T. and Harabasz, J. (1974). A dendrite method for cluster analysis. "
    "Communications in Statistics 3(1), 1–27.",
    "Campello et al., 2013": "Campello, R. J. G. B., Moulavi, D. and Sander, J. (2013). Density-based clustering based "
    "on hierarchical density estimates. PAKDD, 160–172.",
    "Chen and Yin, 2018": "Chen and Yin (2018). Learning category distance metric for data clustering. Neurocomputing.",
    "Ester et al., 1996": "Ester, M., Kriegel, H.-P., Sander, J. and Xu, X. (1996). A density-based algorithm for "
    "discovering clusters in large spatial databases with noise. KDD, 226–231.",
    "Huang, 1997": "Huang, Z. (1997). Clustering large data sets with mixed numeric and categorical values. "
    "PAKDD, 21–34.",
    "Jian et al., 2018": "Jian, S., Hu, L., Cao, L. and Lu, K. (2018). Metric-based auto-instructor for learning mixed "
    "data representation. AAAI.",
    "Lloyd, 1982": "Lloyd, S. P. (1982). Least squares quantization in PCM. IEEE Transactions on Information Theory "
    "28(2), 129–137.",
    "Rao and Scott, 1984": "Rao, J. N. K. and Scott, A. J. (1984). On chi-squared tests for multiway contingency "
    "tables with cell proportions estimated from survey data. Annals of Statistics 12(1), 46–60.",
    "Rousseeuw, 1987": "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of "
    "cluster analysis. Journal of Computational and Applied Mathematics 20, 53–65.",
    "van der Maaten and Hinton, 2008": "van der Maaten, L. and Hinton, G. (2008). Visualizing data using t-SNE. "
    "Journal of Machine Learning Research 9, 2579–2605.",
    "Vincent et al., 2010": "Vincent, P., Larochelle, H., Lajoie, I., Bengio, Y. and Manzagol, P.-A. (2010). Stacked "
    "denoising autoencoders. Journal of Machine Learning Research 11, 3371–3408.",
    "Vinh et al., 2010": "Vinh, N. X., Epps, J. and Bailey, J. (2010). Information theoretic measures for clusterings "
    "comparison. Journal of Machine Learning Research 11, 2837–2854.",
    "Wang et al., 2015": "Wang, C., Chi, C.-H., Zhou, W. and Wong, R. K. (2015). Coupled interdependent attribute "
    "analysis on mixed data. AAAI, 1861–1867.",
    "Ward, 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. Journal of the "
    "American Statistical Association 58(301), 236–244.",
}
ALGORITHM_SOURCES = {
    "k-means": "Lloyd, 1982",
    "ward": "Ward, 1963",
    "dbscan": "Ester et al., 1996",
    "hdbscan": "Campello et al., 2013",
}
# Where each method comes from. None is its authors' own code.
ORIGINS = {
    "mai-f": "after Jian et al., 2018",
    "mai-d": "after Jian et al., 2018",
    "coupled": "after Jian et al., 2018",
    "coupledmc": "a reconstruction of Wang et al., 2015",
    "autoencoder": "after Vincent et al., 2010",
    "category-distance": "after Chen and Yin, 2018",
    "k-prototypes": "after Huang, 1997",
}
UNSTATED_ARGUMENTS = ("random_state", "device", "output")


def method_text(method: str, settings: Settings) -> str:
    """Name a method, with its source and the settings that bear on it."""
    arguments = METHODS[method].arguments(settings)
    if METHODS[method].is_mai:
        arguments["steps"] = settings.planned_steps
    stated = [
        f"{name} = {value}" for name, value in arguments.items() if value is not None and name not in UNSTATED_ARGUMENTS
    ]
    details = "; ".join(filter(None, [ORIGINS.get(method), ", ".join(stated)]))
    return f"{METHODS[method].title} ({details or METHODS[method].about})"


def algorithm_text(algorithm: str) -> str:
    """Name a clustering algorithm, with its source if it has one."""
    title = ALGORITHMS[algorithm].title
    source = ALGORITHM_SOURCES.get(algorithm)
    return f"{title} ({source})" if source else title


def references_in(text: str) -> list[str]:
    """Return the full reference of each source that the text cites."""
    return [reference for citation, reference in REFERENCES.items() if citation in text]


def with_references(paragraph: str) -> str:
    """Return the paragraph as plain text, followed by any references that it cites."""
    cited = references_in(paragraph)
    return "\n".join([paragraph, "", "References", *cited, ""] if cited else [paragraph, ""])
