"""Small Word, OpenDocument and RTF files, made from the markup of their bodies."""

import io
import zipfile

TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def docx(body, namespace=TRANSITIONAL, prolog="", files=None, **parts):
    """`parts` are such as `styles` and `footnotes`, and `files` are further members."""

    def part(root, inside):
        others = 'xmlns:mc="urn:mc" xmlns:r="urn:r" xmlns:m="urn:m"'
        return f'<w:{root} xmlns:w="{namespace}" {others}>{inside}</w:{root}>'

    def listing(targets):
        return "<Relationships>{}</Relationships>".format(
            "".join(
                f'<Relationship Id="{kind}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
                for kind, target in targets.items()
            )
        )

    files = files or {}
    related = {kind: f"{kind}.xml" for kind in parts} | {name: name for name in files}
    return zipped(
        {
            "_rels/.rels": listing({"officeDocument": "word/document.xml"}),
            "word/document.xml": prolog + part("document", f"<w:body>{body}</w:body>"),
            "word/_rels/document.xml.rels": listing(related),
            **{f"word/{kind}.xml": part(kind, inside) for kind, inside in parts.items()},
            **{f"word/{name}": text for name, text in files.items()},
        }
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    """A run that is not markup is plain text."""
    inside = "".join(piece if piece.startswith("<") else run(piece) for piece in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{inside}</w:p>"


def item(text, level=0, list_id=1):
    numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(text, properties=numbering)


def table(*cells, row_properties=""):
    row = "".join(f"<w:tc>{cell}</w:tc>" for cell in cells)
    return f"<w:tbl><w:tr><w:trPr>{row_properties}</w:trPr>{row}</w:tr></w:tbl>"


def text_box(inside):
    """Word writes each box twice, the second time for its older versions."""
    box = f"<w:txbxContent>{inside}</w:txbxContent>"
    choices = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    return f"<w:r><mc:AlternateContent>{choices}</mc:AlternateContent></w:r>"


def odt(body, files=None):
    """The styles `struck`, `hidden` and `raised` are defined."""
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text">'
        f"<style:text-properties {properties}/></style:style>"
        for name, properties in {
            "struck": 'style:text-line-through-style="solid"',
            "hidden": 'text:display="none"',
            "raised": 'style:text-position="super 58%"',
        }.items()
    )
    prefixes = " ".join(
        f'xmlns:{p}="urn:{p}"' for p in ("office", "style", "text", "table", "draw")
    )
    content = (
        f"<office:document-content {prefixes}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    media_type = "application/vnd.oasis.opendocument.text"
    return zipped({"mimetype": media_type, "content.xml": content, **(files or {})})


def rtf(body):
    fonts = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Mincho;}}"
    return rf"{{\rtf1\ansi\deff0{fonts}{{\*\generator Writer;}} {body}}}".encode("latin-1")
