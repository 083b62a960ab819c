rule index:
    """reports/status.json and reports/index.html."""
    input:
        lambda wildcards: BUILD.published(checkpoints.levels.get),
    output:
        INDEXED,
    localrule: True
    params:
        key=BUILD.index_key,
    run:
        BUILD.run(rule, wildcards)
