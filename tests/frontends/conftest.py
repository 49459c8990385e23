from tests.frontends.browsing import browser, model, served, visit

__all__ = ["browser", "model", "served", "visit"]
