"""Using the dashboard as a person does, and seeing what it drew."""

from datetime import date
from urllib.parse import parse_qsl, urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "device_scale_factor": 2, "has_touch": True, "is_mobile": True}

_LABELS = """async (canvas) => {
    const context = canvas.getContext("2d"), labels = [];
    context.fillText = (text, x) => labels.push([text, canvas.width - x - context.measureText(text).width / 2]);
    document.fonts.dispatchEvent(new Event("loadingdone"));  // on which the page paints its charts again
    await new Promise(requestAnimationFrame);
    delete context.fillText;
    return labels;
}"""


def view(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))  # `page.url` lags behind the page


def expect_day(page, day):
    day = date.fromisoformat(day)
    expect(page.locator("#day-title")).to_contain_text(f"{day:%A} {day.day} {day:%B %Y}")
    expect(page.locator("#day")).to_have_attribute("data-state", "ready")


def wait_until_loaded(page):
    expect(page.locator("#history canvas")).to_be_visible()
    expect(page.locator("[data-state=loading], [data-state=updating]")).to_have_count(0)


def picture(page, chart="history"):
    return page.locator(f"#{chart} canvas").evaluate(
        "async (canvas) => { await new Promise(requestAnimationFrame); return canvas.toDataURL(); }"
    )


def labels(page, chart="history"):
    """Each text on a chart's axes, with the pixels that it leaves free on its right if it is centred."""
    return dict(page.locator(f"#{chart} canvas").evaluate(_LABELS))


def point(page, share, chart="history"):
    """A place on a chart, at a share of its width."""
    plot = page.locator(f"#{chart} .u-over")
    plot.evaluate("(plot) => plot.scrollIntoView({block: 'center'})")
    next_frames(page)
    box = plot.bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()
    next_frames(page)


def next_frames(page):
    """On a busy machine, the layout and the address lag behind the events."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def swipe(page, start, end):
    session = page.context.new_cdp_session(page)
    for step in range(7):
        x, y = (first + (last - first) * step / 6 for first, last in zip(start, end, strict=True))
        touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", touch)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def violations(page):
    """Whatever axe-core finds, of any impact."""
    found = Axe().run(page).response["violations"]
    return {each["id"]: [node["html"][:160] for node in each["nodes"][:3]] for each in found}
