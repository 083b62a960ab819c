include: "workflow/Snakefile"


rule reports:
    input:
        rules.all.input,
    default_target: True
