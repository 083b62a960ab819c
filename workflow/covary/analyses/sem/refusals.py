"""Why a model cannot be fitted by maximum likelihood, in words for its author."""

from covary.errors import CovaryError
from covary.stats.structural.likelihood import EstimationError, Fault
from covary.stats.structural.model import Model

MAX_PARAMETERS = 1000
_NAMED = 8
_IDENTIFY = (
    "A latent variable needs three indicators, or two and a link to another variable. "
    'Add indicators, or remove paths or "correlated" pairs.'
)


def check_capacity(model: Model, n: int) -> None:
    if n <= len(model.observed):
        raise CovaryError(
            f"There are {n:,} cases, and a model of {len(model.observed)} observed variables needs at least "
            f"{len(model.observed) + 1}. Use more cases or fewer variables."
        )
    if len(model.free) > MAX_PARAMETERS:
        raise CovaryError(
            f"The model has {len(model.free):,} free parameters, and the limit is {MAX_PARAMETERS:,}. "
            "Leave out some variables."
        )


def refusal(error: EstimationError, model: Model) -> CovaryError:
    names = ", ".join(f'"{name}"' for name in error.names[:_NAMED])
    if len(error.names) > _NAMED:
        names += f" and {len(error.names) - _NAMED} more"
    match error.fault:
        case Fault.DEPENDENT_DATA:
            message = f"These variables are exactly collinear, as a copy or a total would be: {names}. Leave one out."
        case Fault.TOO_MANY_PARAMETERS:
            message = (
                f"The model is not identified: it has {len(model.free)} free parameters, and the data have only "
                f"{len(model.free) + model.df} variances and covariances. The trouble involves {names}. {_IDENTIFY}"
            )
        case Fault.UNIDENTIFIED:
            message = (
                f"The model is not identified: different values for the parameters of {names} would fit any data "
                f"equally well. {_IDENTIFY}"
            )
        case Fault.UNIDENTIFIED_IN_DATA:
            message = (
                f"The model is not identified in these data, where a correlation that it depends on is near zero. "
                f"The trouble involves {names}. Add indicators, or list a stronger indicator first."
            )
        case Fault.NO_CONVERGENCE:
            message = (
                f"The estimates did not converge; those for {names} kept drifting. Check that the indicators of each "
                "latent variable correlate with one another, and add indicators or simplify the model."
            )
    return CovaryError(message)
