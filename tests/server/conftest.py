import pytest

pytest.importorskip("fastapi", reason="needs the server extra")


@pytest.fixture(scope="module")
def context(browser):
    """One window for a module's tests, since opening one is slow. A blank tab keeps it open."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(60_000)
    context.new_page()
    yield context
    context.close()


@pytest.fixture
def tab(context):
    """Opens pages, which must log no error and ask no other server for anything."""
    faults = []

    def open_tab(url):
        page, origin = context.new_page(), url.partition("#")[0]
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r: origin in r.url or faults.append(r.url))
        page.goto(url)
        return page

    open_tab.faults = faults
    yield open_tab
    for page in context.pages[1:]:
        page.close()
    assert faults == []


@pytest.fixture
def project(tmp_path, browser):
    from benches import Project

    yield (project := Project(tmp_path))
    project.stop()


@pytest.fixture
def bench_tab(project, tab):
    """Opens a place in the project's workbench. The tests make requests fail on purpose."""

    def open_place(place="label/1"):
        if project.server is None:
            project.start()
        page = tab(project.server.address(place))
        page.locator("#view[data-view]").wait_for()
        return page

    yield open_place
    tab.faults[:] = [fault for fault in tab.faults if "Failed to load resource" not in fault]
