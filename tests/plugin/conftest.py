def pytest_configure(config):
    config.addinivalue_line(
        "markers", "quick: part of ./dev plugin --quick, which builds few programs"
    )
