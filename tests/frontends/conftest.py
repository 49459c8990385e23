from tests.bots.conftest import slack
from tests.frontends.browsing import browser, model, served, visit

__all__ = ["browser", "model", "served", "slack", "visit"]
