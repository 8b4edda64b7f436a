import pytest

pytest.importorskip("fastapi", reason="needs the server extra")


@pytest.fixture
def tab(browser):
    """Opens pages, which must log no error and ask no other server for anything."""
    faults, context = [], browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(15_000)

    def open_tab(url):
        page, origin = context.new_page(), url.partition("#")[0]
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r: origin in r.url or faults.append(r.url))
        page.goto(url)
        return page

    open_tab.faults = faults
    yield open_tab
    context.close()
    assert faults == []
