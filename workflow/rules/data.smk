rule clean:
    """Reads a dataset once, for a batch of reports. Changed data get a new batch."""
    output:
        CLEANED,
    run:
        BUILD.run(rule, wildcards)


checkpoint levels:
    """Finds the levels of a `for_each` report."""
    input:
        BUILD.data,
    output:
        LEVELS,
    params:
        key=BUILD.key("levels"),
    run:
        BUILD.run(rule, wildcards)
