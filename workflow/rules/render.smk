rule draw:
    """The figures."""
    input:
        made_by("correlate"),
        made_by("diagnose"),
    output:
        made_by("draw"),
    params:
        key=BUILD.key("draw"),
    run:
        BUILD.run(rule, wildcards)


rule html:
    """The page, with all its prose and tables."""
    input:
        made_by("correlate"),
        made_by("diagnose"),
        made_by("draw"),
    output:
        made_by("html"),
    params:
        key=BUILD.key("html"),
    run:
        BUILD.run(rule, wildcards)


rule pdf:
    input:
        made_by("html"),
    output:
        made_by("pdf"),
    params:
        key=BUILD.key("pdf"),
    run:
        BUILD.run(rule, wildcards)


rule docx:
    input:
        made_by("html"),
    output:
        made_by("docx"),
    params:
        key=BUILD.key("docx"),
    run:
        BUILD.run(rule, wildcards)


rule publish:
    """Replaces the report's folder, unless a step failed."""
    input:
        BUILD.documents,
    output:
        made_by("publish"),
    params:
        key=BUILD.key("publish"),
    run:
        BUILD.run(rule, wildcards)
