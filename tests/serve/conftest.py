import pytest
from served import PAYROLL, SHOP, new_theme, serving

from aiguillage.serve.accounts import Accounts


@pytest.fixture
def shop(home):
    return new_theme("shop", SHOP)


@pytest.fixture
def payroll(home):
    return new_theme("payroll", PAYROLL)


@pytest.fixture
def accounts(home):
    return Accounts(home)


@pytest.fixture
def served(shop, payroll):
    with serving(shop, payroll) as server:
        yield server
