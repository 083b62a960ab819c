include: "workflow/Snakefile"


rule reports:
    default_target: True
    input:
        rules.all.input,
