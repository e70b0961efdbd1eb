"""The web page in a browser, on a desktop and on a phone."""

import itertools
import json
import os
import shutil
import signal
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from csdg_allennlp.formats.reading import read_sentences
from tests.support import free_port
from tests.test_web import serving, wait_for

pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium's driver")
LONG = "今天上午我们和老师一起去了公园，" * 10 + "大家都很高兴。"


class Page:
    def __init__(self, browser, downloads):
        self.browser, self.downloads, self.script = browser, downloads, browser.execute_script

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def paste(self, text):
        paste = "box = text; box.value = arguments[0];"
        self.script(paste + "box.dispatchEvent(new Event('input', {bubbles: true}))", text)

    def settled(self):
        wait_for(lambda: self.one("#parse").get_attribute("aria-disabled") == "false")
        return self.one("#status").text

    def parse(self, text):
        self.paste(text)
        self.one("#parse").click()
        return self.settled()

    def words(self):
        return [button.text for button in self.all(".words button")]

    def download(self, button, name):
        (self.downloads / name).unlink(missing_ok=True)
        button.click()
        wait_for(
            lambda: (self.downloads / name).exists() and (self.downloads / name).stat().st_size
        )
        return self.downloads / name


@contextmanager
def browsing(downloads, language, phone):
    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += f" disable-component-update disable-sync window-size=1280,900 accept-lang={language}"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    prefs = {"download.default_directory": str(downloads)}
    prefs["profile.default_content_setting_values.automatic_downloads"] = 1
    options.add_experimental_option("prefs", prefs)
    if phone:
        metrics = {"width": 390, "height": 844, "pixelRatio": 2, "touch": True}
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": metrics})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        yield Page(browser, downloads)


@pytest.fixture(scope="module")
def url():
    with serving(free_port()) as (_, client):
        yield str(client.base_url)


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    with browsing(tmp_path_factory.mktemp("downloads"), "en", phone=False) as page:
        yield page


@pytest.fixture
def page(desktop, url):
    desktop.browser.get(url)
    desktop.script("sessionStorage.clear()")
    desktop.browser.refresh()
    return desktop


def test_graphs_frames_and_entities_are_shown_with_text_as_text(page, url):
    assert page.parse("李明用锅熬小米。<img src=x onerror=alert(1)>") == "2 sentences"
    first, second = page.all("figure")
    assert first.text.startswith("1. 李明用锅熬小米。") and "2. <img src=x" in second.text
    assert page.one("tbody tr").text.split()[:3] == ["熬", "Agt", "李明"]
    assert page.one("mark").text.split() == ["李明", "human"] and not page.all("img")
    assert page.browser.switch_to.active_element == page.one("#parse")
    assert page.one("#key").location["y"] < first.location["y"]
    loaded = page.script("return performance.getEntriesByType('resource').map(one => one.name)")
    assert all(name.startswith(url) for name in loaded)
    page.browser.save_screenshot(page.downloads / "desktop.png")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("小 猫 在 院子里 睡 了 。", "小 猫 在 院子里 睡 了 。"),
        ("他昨天去北\n京了。", "他 昨天 去 北京 了 。"),
    ],
)
def test_given_words_and_wrapped_lines_are_suggested_and_kept(page, text, words):
    assert not page.one("#hint").is_displayed()
    page.paste(text)
    page.one("#accept").click()
    page.settled()
    assert page.words() == words.split() and not page.one("#hint").is_displayed()
    page.browser.refresh()
    assert page.one("#text").get_property("value") == text and len(page.all(":checked")) == 1


def test_terms_explain_themselves_to_mouse_and_keyboard(page):
    page.parse("李明用锅熬小米。")
    tips = set()
    for _ in range(25):
        ActionChains(page.browser).send_keys(Keys.TAB).perform()
        tips.add(page.one("#tip").text.split(":")[0])
    assert {"NN · Common noun", "human · A person", "Agt · Agent"} <= tips
    ActionChains(page.browser).move_to_element(page.one("svg [data-term='pos:VV']")).perform()
    assert page.one("#tip").text == "VV · Verb"


def test_each_graph_saves_and_prints_whole(page):
    page.parse(LONG)
    full_size, as_svg, as_png = page.all(".tools button")
    width = int(page.one("svg").get_dom_attribute("width"))
    assert f'width="{width}"' in page.download(as_svg, "sentence-1.svg").read_text()
    picture = page.download(as_png, "sentence-1.png").read_bytes()
    assert picture[1:4] == b"PNG" and int.from_bytes(picture[16:20]) >= width > 3000
    full_size.click()
    assert page.one("svg").size["width"] == width
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    printed = page.one("svg").size["width"]
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert printed < 1280


def test_a_long_text_is_refused_in_characters(page):
    page.parse("猫睡了。")
    assert "35,000 characters, and the limit is 30,000" in page.parse("猫" * 35_000)
    assert page.words() == ["猫", "睡", "了", "。"]


@pytest.mark.parametrize("text", ["WWDC HUAWEI MWM", "走吧！", "他走"])
def test_no_text_of_a_graph_is_clipped_or_run_together(page, text):
    page.parse(text)
    edges = "return [...document.querySelectorAll(arguments[0])].map(one => one.getBBox())"
    edges += ".map(box => [box.x, box.x + box.width])"
    words, width = (
        page.script(edges, "[data-word]"),
        int(page.one("svg").get_dom_attribute("width")),
    )
    assert all(end + 5 < start for (_, end), (start, _) in itertools.pairwise(words))
    assert all(0 <= start < end <= width for start, end in page.script(edges, "svg text"))


def test_work_outlasts_a_frozen_or_stopped_server(desktop):
    page = desktop
    with serving(free_port()) as (server, client):
        page.browser.get(str(client.base_url))
        page.parse("猫睡了。")
        server.send_signal(signal.SIGSTOP)
        page.paste("狗跑了。")
        page.one("#parse").click()
        shown = page.download(page.one("[data-output=json]"), "graphs.json")
        assert json.loads(shown.read_text())["text"] == "猫睡了。"
        page.one("#cancel").click()
        assert page.settled() == "Cancelled. The earlier results are still below."
    assert "Check that csdg serve is running" in page.parse("狗跑了。")
    assert page.words() == ["猫", "睡", "了", "。"]
    graphs = page.download(page.one("[data-output=conllu]"), "graphs.conllu")
    assert [sentence.text for sentence in read_sentences(graphs)] == ["猫睡了。"]
    roles = page.download(page.one("[data-output=roles]"), "roles.csv").read_text()
    assert roles.startswith("\ufeff") and ",睡," in roles


def test_a_chinese_phone(url, tmp_path):
    with browsing(tmp_path, "zh-CN", phone=True) as page:
        page.browser.get(url)
        assert page.parse(LONG) == "1 个句子" and page.one("#parse").text == "分析"
        assert page.script("return document.documentElement.scrollWidth") == 390
        sizes = "return [...document.querySelectorAll('button:not([hidden], #accept)')]"
        assert (
            min(page.script(f"{sizes}.flatMap(one => [one.offsetWidth, one.offsetHeight])")) >= 44
        )
        page.all(".words button")[page.words().index("去")].click()
        assert "依存词：" in (chosen := page.one(".chosen").text) and "公园" in chosen
        assert (
            page.script("return arguments[0].getBoundingClientRect().bottom", page.one(".chosen"))
            < 845
        )
        assert 0 < len(page.all(".faint")) < len(page.all("[data-arc]"))
        page.one(".chosen [data-term]").click()
        assert page.one("#tip").text == "VV · 动词"
        page.browser.save_screenshot(tmp_path / "phone.png")
