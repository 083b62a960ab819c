# Works cited for path, mediation and latent-variable models.
hayes2014:
  cited: Hayes & Preacher
  year: 2014
  entry: "Hayes, A. F., & Preacher, K. J. (2014). Statistical mediation analysis with a multicategorical independent variable. *British Journal of Mathematical and Statistical Psychology, 67*(3), 451–470. <https://doi.org/10.1111/bmsp.12028>"
hu1999:
  cited: Hu & Bentler
  year: 1999
  entry: "Hu, L., & Bentler, P. M. (1999). Cutoff criteria for fit indexes in covariance structure analysis: Conventional criteria versus new alternatives. *Structural Equation Modeling, 6*(1), 1–55. <https://doi.org/10.1080/10705519909540118>"
mcdonald1999:
  cited: McDonald
  year: 1999
  entry: "McDonald, R. P. (1999). *Test theory: A unified treatment*. Lawrence Erlbaum Associates."
preacher2008:
  cited: Preacher & Hayes
  year: 2008
  entry: "Preacher, K. J., & Hayes, A. F. (2008). Asymptotic and resampling strategies for assessing and comparing indirect effects in multiple mediator models. *Behavior Research Methods, 40*(3), 879–891. <https://doi.org/10.3758/BRM.40.3.879>"
preacher2012:
  cited: Preacher & Selig
  year: 2012
  entry: "Preacher, K. J., & Selig, J. P. (2012). Advantages of Monte Carlo confidence intervals for indirect effects. *Communication Methods and Measures, 6*(2), 77–98. <https://doi.org/10.1080/19312458.2012.679848>"
