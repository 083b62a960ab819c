rule correlate:
    """Descriptives and correlations."""
    input:
        BUILD.data,
    output:
        made_by("correlate"),
    params:
        key=BUILD.key("correlate"),
    run:
        BUILD.run(rule, wildcards)


rule fit:
    """Regressions, and path and latent-variable models."""
    input:
        BUILD.data,
    output:
        made_by("fit"),
    params:
        key=BUILD.key("fit"),
    run:
        BUILD.run(rule, wildcards)


rule diagnose:
    """Checks, influence and sensitivity of each fitted model."""
    input:
        made_by("fit"),
    output:
        made_by("diagnose"),
    params:
        key=BUILD.key("diagnose"),
    run:
        BUILD.run(rule, wildcards)


rule results:
    """results.json and the R script."""
    input:
        made_by("correlate"),
        made_by("diagnose"),
    output:
        made_by("results"),
    params:
        key=BUILD.key("results"),
    run:
        BUILD.run(rule, wildcards)
