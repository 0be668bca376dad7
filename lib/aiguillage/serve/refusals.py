"""Any failure, as what its caller may be told."""

import logging

from starlette.exceptions import HTTPException

from aiguillage.errors import AiguillageError
from aiguillage.messages import msg
from aiguillage.serve.limits import Refused

log = logging.getLogger("aiguillage")


def not_found() -> Refused:
    return Refused(msg("There is nothing at this address. Check the link."), status=404, code="not_found")


def as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    if isinstance(error, HTTPException):
        status = error.status_code
        return not_found() if status == 404 else Refused(error.detail, status=status, code="invalid_request")
    if type(error) is AiguillageError:  # about the request; its subclasses are about the owner's files and servers
        return Refused(str(error), status=400, code="invalid_request")
    log.error("A request failed: %s", error, exc_info=None if isinstance(error, AiguillageError) else error)
    return Refused(
        msg("The assistant has a fault. Its owner will find the cause in its log."), status=500, code="fault"
    )
