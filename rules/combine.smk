from dataclasses import asdict
from itertools import combinations

from celweave.combination.resources import CombinationNeeds
from celweave.combination.tables import (
    CONDITIONS,
    CONSENSUS_ENRICHMENT,
    CONSENSUS_NETWORK,
    CombinedTables,
    Comparison,
    Permutations,
)
from celweave.correlation.tables import Measure
from celweave.network.tables import NetworkTables
from celweave.settings.network import BuildSettings
from celweave.study.members import CONSENSUS, Member

# The levels of one study get a folder of their own, with all that a combination's folder has.
ROOT = "" if plan.is_combined else f"{CONDITIONS}/"
COMBINE, BUILD = plan.config.combine, plan.config.network.only(BuildSettings)
MEMBERS = {member.key: member for member in plan.members}
SIDES = MEMBERS | {CONSENSUS: Member(CONSENSUS, 0, 0)}
IN_PAIRS = len(MEMBERS) <= COMBINE.all_pairs_up_to
PAIRS = list(combinations(MEMBERS, 2)) if IN_PAIRS else [(key, CONSENSUS) for key in MEMBERS]
STUDY_MEASURE = Measure(BUILD.correlation, BUILD.breakdown)
NEEDS = CombinationNeeds(plan.members, COMBINE.permutations, len(PAIRS))
CONSENSUS_SETS = [GENE_SETS] if "gene_sets" in plan.prepared else []


def combined(*parts):
    return [out(ROOT + part.path) for part in parts]


def study_file(key):
    if key == CONSENSUS:
        return out(CombinedTables.pooled.path)
    return session.prepared(key) if plan.is_combined else work(f"studies/{key}.h5")


def pair_tables(first, second):
    return [work(f"pairs/{first}-{second}/{part.path}") for part in CombinedTables.PRESERVATION]


wildcard_constraints:
    study=r"\w+",
    versus=r"\w+",


if not plan.is_combined:

    rule condition_modules:
        input:
            files(NetworkTables.genes, NetworkTables.chosen),
            expression=PRIMARY_EXPRESSION,
        output:
            study=work("studies/{study}.h5"),
        log:
            logfile("condition_modules/{study}"),
        conda:
            "../envs/compute.yaml"
        threads: threads_for(NEEDS.modules.seconds)
        resources:
            mem_mb=memory(NEEDS.modules.megabytes + BUILD.holds_matrix * NEEDS.tree_mb),
            runtime=runtime(seconds=NEEDS.modules.seconds),
        params:
            step=step(
                "combination.steps.conditions:write_condition",
                member=lambda w: MEMBERS[w.study],
                design=plan.roles,
                settings=BUILD,
            ),
        script:
            "../scripts/step.py"


rule study_null:
    input:
        study=lambda w: study_file(w.study),
    output:
        null=work("studies/{study}.npz"),
    log:
        logfile("study_null/{study}"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(NEEDS.null.megabytes),
        runtime=runtime(seconds=NEEDS.null.seconds),
    params:
        step=step(
            "combination.steps.studies:calibrate",
            member=lambda w: MEMBERS[w.study],
            measure=STUDY_MEASURE,
            seed=plan.config.seed,
        ),
    script:
        "../scripts/step.py"


rule preserve:
    input:
        studies=lambda w: [study_file(w.study), study_file(w.versus)],
    output:
        pair_tables("{study}", "{versus}"),
    log:
        logfile("preserve/{study}-{versus}"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(NEEDS.preservation.seconds)
    resources:
        mem_mb=memory(NEEDS.preservation.megabytes),
        runtime=runtime(seconds=NEEDS.preservation.seconds),
    params:
        step=step(
            "combination.steps.preservation:compare_pair",
            place=lambda w: f"work/pairs/{w.study}-{w.versus}",
            members=lambda w: [asdict(SIDES[key]) for key in (w.study, w.versus)],
            test=Permutations(STUDY_MEASURE, COMBINE.permutations, plan.config.seed),
        ),
    script:
        "../scripts/step.py"


rule preservation:
    input:
        [pair_tables(*pair) for pair in PAIRS],
    output:
        combined(*CombinedTables.PRESERVATION),
    log:
        logfile("preservation"),
    conda:
        "../envs/compute.yaml"
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=runtime(seconds=10),
    params:
        step=step(
            "combination.steps.preservation:join_pairs",
            root=ROOT,
            places=[f"work/pairs/{first}-{second}" for first, second in PAIRS],
        ),
    script:
        "../scripts/step.py"


rule consensus:
    input:
        studies=[study_file(key) for key in MEMBERS],
        nulls=[work(f"studies/{key}.npz") for key in MEMBERS],
        gene_sets=CONSENSUS_SETS,
    output:
        combined(*CombinedTables.CONSENSUS, *CONSENSUS_NETWORK),
        combined(*CONSENSUS_ENRICHMENT) if CONSENSUS_SETS else [],
        pooled=study_file(CONSENSUS),
        graphml=out(f"{ROOT}network/network.graphml"),
        cytoscape=out(f"{ROOT}network/network.cyjs"),
        xgmml=out(f"{ROOT}network/network.xgmml"),
    log:
        logfile("consensus"),
    conda:
        "../envs/compute.yaml"
    threads: min(4, threads_for(NEEDS.consensus.seconds))
    resources:
        mem_mb=memory(NEEDS.consensus.megabytes + GENE_SETS_MB),
        runtime=runtime(seconds=NEEDS.consensus.seconds),
    params:
        step=step(
            "combination.steps.consensus:write_consensus",
            root=ROOT,
            members=[asdict(member) for member in plan.members],
            settings=BUILD,
            gene_share=COMBINE.gene_share,
            seed=plan.config.seed,
        ),
    script:
        "../scripts/step.py"


rule changes:
    input:
        studies=[study_file(key) for key in MEMBERS],
        pooled=study_file(CONSENSUS),
    output:
        combined(*CombinedTables.CHANGES),
    log:
        logfile("changes"),
    conda:
        "../envs/compute.yaml"
    threads: threads_for(NEEDS.changes.seconds)
    resources:
        mem_mb=memory(NEEDS.changes.megabytes),
        runtime=runtime(seconds=NEEDS.changes.seconds),
    params:
        step=step(
            "combination.steps.changes:write_changes",
            root=ROOT,
            members=[asdict(member) for member in plan.members],
            in_pairs=IN_PAIRS,
            fdr=BUILD.fdr,
            seed=plan.config.seed,
        ),
    script:
        "../scripts/step.py"


rule combined_tables:
    input:
        rules.preservation.output,
        results(rules.consensus.output),
        rules.changes.output,


rule combined_section:
    input:
        rules.combined_tables.input,
    output:
        page=page("combined", "modules"),
        figures=report(
            directory(out(f"{ROOT}figures")), patterns=["{name}.png"], category="Across studies"
        ),
    log:
        logfile("combined_section"),
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(700),
        runtime=runtime(seconds=30),
    params:
        step=step(
            "combination.steps.section:write_combined_section",
            root=ROOT,
            about=Comparison(plan.config.network.compare_by, plan.matched_on, COMBINE, BUILD),
        ),
    script:
        "../scripts/step.py"
