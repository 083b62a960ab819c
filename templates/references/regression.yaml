chow1960:
  cited: Chow
  year: 1960
  entry: "Chow, G. C. (1960). Tests of equality between sets of coefficients in two linear regressions. *Econometrica, 28*(3), 591–605. <https://doi.org/10.2307/1910133>"
firth1993:
  cited: Firth
  year: 1993
  entry: "Firth, D. (1993). Bias reduction of maximum likelihood estimates. *Biometrika, 80*(1), 27–38. <https://doi.org/10.1093/biomet/80.1.27>"
heinze2002:
  cited: Heinze & Schemper
  year: 2002
  entry: "Heinze, G., & Schemper, M. (2002). A solution to the problem of separation in logistic regression. *Statistics in Medicine, 21*(16), 2409–2419. <https://doi.org/10.1002/sim.1047>"
hosmer1980:
  cited: Hosmer & Lemeshow
  year: 1980
  entry: "Hosmer, D. W., & Lemeshow, S. (1980). Goodness of fit tests for the multiple logistic regression model. *Communications in Statistics—Theory and Methods, 9*(10), 1043–1069. <https://doi.org/10.1080/03610928008827941>"
peduzzi1996:
  cited: Peduzzi et al.
  year: 1996
  entry: "Peduzzi, P., Concato, J., Kemper, E., Holford, T. R., & Feinstein, A. R. (1996). A simulation study of the number of events per variable in logistic regression analysis. *Journal of Clinical Epidemiology, 49*(12), 1373–1379. <https://doi.org/10.1016/S0895-4356(96)00236-3>"
pustejovsky2018:
  cited: Pustejovsky & Tipton
  year: 2018
  entry: "Pustejovsky, J. E., & Tipton, E. (2018). Small-sample methods for cluster-robust variance estimation and hypothesis testing in fixed effects models. *Journal of Business & Economic Statistics, 36*(4), 672–683. <https://doi.org/10.1080/07350015.2016.1247004>"
ramsey1969:
  cited: Ramsey
  year: 1969
  entry: "Ramsey, J. B. (1969). Tests for specification errors in classical linear least-squares regression analysis. *Journal of the Royal Statistical Society: Series B (Methodological), 31*(2), 350–371. <https://doi.org/10.1111/j.2517-6161.1969.tb00796.x>"
shapiro1965:
  cited: Shapiro & Wilk
  year: 1965
  entry: "Shapiro, S. S., & Wilk, M. B. (1965). An analysis of variance test for normality (complete samples). *Biometrika, 52*(3–4), 591–611. <https://doi.org/10.1093/biomet/52.3-4.591>"
