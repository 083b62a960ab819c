rule write_up:
    """All the steps of one report in one job, which pays for the queue and the imports once."""
    input:
        BUILD.data,
    output:
        made_by("publish"),
    params:
        key=BUILD.key("publish"),
    run:
        BUILD.run_all(wildcards)
