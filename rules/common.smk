from celweave.enrichment import resources as enrichment_needs
from celweave.expression.tables import ExpressionTables
from celweave.workflow.resources import memory, runtime, threads_for
from celweave.workflow.session import session_of

session = session_of(workflow, config)
plan, step = session.plan, session.step
out, work, logfile = session.out, session.work, session.logfile


def files(*parts):
    """The paths of some parts of a stage's result."""
    return [out(part.path) for part in parts]


PAGES = {}


def page(name, topic):
    """The file of a section, which the report then shows under that topic (report/topics.py)."""
    PAGES[name] = topic
    return work(f"report/{name}.json")


def normalized(method):
    return work(f"normalized/{method}.h5")


def expression(method):
    return out(ExpressionTables.stored(method))


def results(files):
    """Targets leave out intermediates, so that work/ can be deleted."""
    return [file for file in files if not Path(file).is_relative_to(work(""))]


def block_files(wildcards, input):
    """Snakemake does not track a param that takes `input`, so files may move without a re-run."""
    return plan.block_paths(wildcards.block)


# The priority of the network's jobs, each of which waits for the last. The others fill the gaps.
LONGEST_CHAIN = 1
LAYOUT = session.prepared("layout")
GENE_INFO = session.prepared("genes")
GENE_SETS = session.prepared("gene_sets")
GENE_SETS_MB = enrichment_needs.estimate_gene_sets_mb(Path(GENE_SETS))
ENRICHMENT_TABLE_MB = GENE_SETS_MB / 2  # it lists a set's genes at most twice
INGESTED = [work(f"ingested/{block}.h5") for block in range(len(plan.array_blocks))]
CORRECTED = [work(f"corrected/{block}.h5") for block in range(len(plan.array_blocks))]
PRIMARY_EXPRESSION = expression(plan.primary) if plan.from_cel else session.prepared("expression")
NETWORK_EXPRESSION = work("adjusted.h5") if plan.is_adjusted else PRIMARY_EXPRESSION


wildcard_constraints:
    block=r"\d+",
    method="|".join(sorted({*plan.methods, "none"})),
