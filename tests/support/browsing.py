"""Finds what a user sees on a page of the panel."""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def card(page, kind, text):
    return page.locator(f"article.{kind}", has_text=text)
