# One report's new variable makes `clean` run again. The other reports take its output as ancient, so they stay as
# they are: their own keys cover the data.


rule clean:
    """Reads a dataset once, for all the reports that use it."""
    output:
        CLEANED,
    params:
        key=BUILD.key("clean"),
    run:
        BUILD.run(rule, wildcards)


checkpoint levels:
    """Finds the levels of a `for_each` report."""
    input:
        ancient(BUILD.data),
    output:
        LEVELS,
    params:
        key=BUILD.key("levels"),
    run:
        BUILD.run(rule, wildcards)
