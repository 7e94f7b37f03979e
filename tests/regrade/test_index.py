"""index.html in a real browser."""

from regrade.classroom import gradescope_files, solution, write
from selenium.webdriver.common.by import By

HOSTILE = '<img src=x onerror="document.title=1">'


def test_the_index_sorts_searches_and_links(room, browser):
    sources = {
        "Zoë": solution(),
        "Bo": solution(triple="x"),
        HOSTILE: solution(triple="x"),
        "Al": solution(double="x"),
    }
    submissions = {
        number: ([{"name": name, "sid": f"00{number}"}], None, source, {"score": 6})
        for number, (name, source) in enumerate(sources.items(), 71)
    }
    write(room.export, gradescope_files(submissions))
    write(room.root, {"roster.csv": "Name,SID\nAbsent,9\n"})
    room.regrade("--roster", room.root / "roster.csv")
    browser.get((room.out / "index.html").as_uri())

    def texts(selector):
        found = browser.find_elements(By.CSS_SELECTOR, selector)
        return [each.text for each in found if each.is_displayed()]

    def sorted_by_total():
        browser.find_element(By.XPATH, "//button[text()='Total']").click()
        return texts("#students tbody th")

    assert browser.title == "Tiny: run 1"
    assert not browser.find_elements(By.TAG_NAME, "img")
    counts = browser.find_elements(By.CSS_SELECTOR, "#distribution b")
    assert [each.text or "0" for each in counts] == list("0000102001")
    assert texts("#rates tr .quiet") == ["3 of 4", "2 of 4"]
    assert texts("#changes tbody th") == ["Al", "Zoë"]
    browser.find_element(By.CSS_SELECTOR, "#mistakes summary").click()
    assert texts("#mistakes a") == ["Bo", HOSTILE]
    assert sorted_by_total() == ["Al", HOSTILE, "Bo", "Zoë", "Absent"]
    assert sorted_by_total() == ["Zoë", HOSTILE, "Bo", "Al", "Absent"]
    search = browser.find_element(By.ID, "search")
    for typed, names in (("0072", ["Bo"]), ("zoe", ["Zoë"])):
        search.clear()
        search.send_keys(typed)
        assert texts("#students tbody th") == names
    browser.find_element(By.CSS_SELECTOR, "#students tr:not([hidden]) a").click()
    assert "10 / 10" in " ".join(browser.find_element(By.TAG_NAME, "body").text.split())
