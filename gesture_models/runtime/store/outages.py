"""Why a registry could not be used, in a user's words."""

import re

from gesture_models.errors import TransientError
from gesture_models.runtime.store import timeouts


class RegistryDownError(TransientError):
    """The registry did not answer, or refused."""


class RegistrySilentError(RegistryDownError):
    """It was waited for in vain, so asking again at once would cost the same wait."""


_LOG_IN = "Check MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN"
# By their text, since MLflow keeps no more than that of a failed download's errors.
_CAUSES = {
    r"certificate verify failed: (.+?)\.? \(_ssl": (
        r"its certificate is not trusted (\1). MLFLOW_TRACKING_SERVER_CERT_PATH names one to trust"
    ),
    r"\[SSL: (\w+)\]": r"no secure connection could be made (\1)",
    r"Connection refused": "the connection was refused",
    r"Failed to resolve|could not translate host name": "unknown host",
    r"No route to host|Network is unreachable": "there is no route to it",
    r"Invalid Host header": "it does not answer to this name (403). Add it to the server's --allowed-hosts",
    r"UNAUTHENTICATED|UNAUTHORIZED|error code 401|401 Client Error": f"not logged in (401). {_LOG_IN}",
    r"PERMISSION_DENIED|error code 403|403 Client Error": f"permission denied (403). {_LOG_IN}",
    r"(?:too many|error code) (5\d\d)\b": r"the server failed (\1)",
    r"Connection (aborted|reset|broken)": "the connection was cut",
}


def outage(registry: str, error: Exception) -> RegistryDownError:
    text = f"{getattr(error, 'error_code', '')} {error} {error.__cause__}"
    if re.search("timed out|timeout expired", text):
        return RegistrySilentError(
            f"The registry at {registry}: timed out with no answer. "
            f"To wait longer, set {timeouts.VARIABLE} in seconds"
        )
    known = (match.expand(cause) for sign, cause in _CAUSES.items() if (match := re.search(sign, text)))
    return RegistryDownError(f"The registry at {registry}: {next(known, without_password(str(error)))}")


def without_password(text: str) -> str:
    return re.sub(r"://[^/@\s]+@", "://", text)
