"""The pages in Chromium, on a desktop's screen and on a phone's."""

import base64
import shutil

import pytest
from selenium.webdriver import ChromeOptions
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from skewlab.crawl.browser import start_chromium
from skewlab.crawl.settings import CrawlSettings

pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver")
DROP = """
const bytes = Uint8Array.from(atob(arguments[0]), (letter) => letter.charCodeAt(0));
const dataTransfer = new DataTransfer();
dataTransfer.items.add(new File([bytes], "dropped.png", {type: "image/png"}));
document.getElementById("drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
"""


class Page:
    def __init__(self, driver, url, width):
        self.driver, self.url, self.width = driver, url, width

    def open(self, path):
        self.driver.get(self.url + path)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: self.all(selector))[0]

    def click(self, selector):
        element = self.one(selector)
        self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", element
        )
        element.click()

    def shows(self, selector, text):
        """Waits for the text, then checks what must hold on every page."""
        read = "return document.querySelector(arguments[0])?.innerText ?? ''"
        WebDriverWait(self.driver, 60, 0.05).until(
            lambda driver: text in driver.execute_script(read, selector)
        )
        assert self.driver.execute_script("return document.documentElement.scrollWidth") <= self.width
        loaded = self.driver.execute_script(
            "return performance.getEntriesByType('resource').map(each => each.name)"
        )
        assert all(address.startswith(self.url) for address in loaded)
        assert not [line for line in self.driver.get_log("browser") if "status of 400" not in line["message"]]


@pytest.fixture(scope="module")
def driver():
    options = ChromeOptions()
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--force-prefers-reduced-motion")  # a click must not land during a smooth scroll
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with start_chromium(CrawlSettings(), options) as started:
        yield started


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def page(request, driver, server):
    screen = {"width": request.param, "height": 740, "deviceScaleFactor": 1, "mobile": request.param < 600}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    return Page(driver, server.url, request.param)


def test_from_the_list_to_a_prediction_and_its_words(page, words, markup):
    page.open("/")
    page.shows("main", "skewlab run later")
    assert page.one("h2:has(.synthetic)").text == "plants Synthetic data"
    assert page.one(".card").value_of_css_property("display") == "flex"  # Bootstrap has loaded
    page.click("a[href='/studies/notes']")
    page.one("#text").send_keys(" ".join([*words["c"], words["a"][0]]))
    page.click("form button")
    page.shows("#prediction", "c")
    assert [each.text for each in page.all("#words .for")] == words["c"]
    assert [each.text for each in page.all("#words .against")] == words["a"][:1]

    page.one("#text").clear()
    page.one("#text").send_keys(f"{markup} {'w' * 70}")
    page.click("form button")
    page.shows("#prediction", "Unsure")
    assert markup in page.one("#words").text and not page.all("#result img")
    assert "knows nothing" in page.one("#doubts").text
    page.click("a[href$='index.html']")
    page.one(".verdict")


def test_an_image_is_dropped_or_chosen(page, server):
    page.open("/studies/shop")
    page.driver.execute_script(
        DROP, base64.b64encode((server.root / "shop/blue/1.png").read_bytes()).decode()
    )
    page.shows("#prediction", "blue")
    assert page.one("#preview").is_displayed()
    page.one("[type=file]").send_keys(str(server.root / "shop/red/1.png"))
    page.shows("#prediction", "red")
    page.one("[type=file]").send_keys(str(server.root / "notes.csv"))
    page.shows("#result", "not a whole image")


def test_a_table_study_has_a_field_for_each_column(page):
    page.open("/studies/plants")
    assert {each.get_attribute("value") for each in page.all("datalist option")} == {"clay", "peat", "sand"}
    for name, value in {"w": "0", "x": "4", "soil": "peat"}.items():
        page.one(f"[name='column:{name}']").send_keys(value)
    page.click("form button")
    page.shows("#prediction", "b")
    page.one("[name='column:y']").send_keys("tall\n")
    page.shows("#result", "'tall' is not a number")


def test_films_for_a_mood(page, words, markup):
    page.open("/studies/notes/mood")
    page.click("a[href$='emotion=c']")
    page.shows("#result", "word-list labels")
    assert [each.text for each in page.all(".name")] == ["푸른 등대지기", "Lucky", markup]
    assert "80 of 100" in page.one("#result li").text and markup in page.one("#result li").text
    assert len(page.all("#result a")) == 1 and not page.all("#result img")
    page.one("#text").send_keys(" ".join(words["a"]) + "\n")
    page.shows("#result", "Film 104857")
    assert page.one("#emotions .btn-primary").text == page.one("#reading b").text == "a"
