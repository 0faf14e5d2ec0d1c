package chart

import (
	"image/color"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/rbbench/rbbench/report/internal/format"
)

var ownFont = font.Font{Typeface: "Liberation", Variant: "Sans"}

func lettering(size vg.Length, c color.Color) text.Style {
	return text.Style{Color: c, Font: font.From(ownFont, size), YAlign: text.YCenter, Handler: mixedText{text.Plain{Fonts: font.DefaultCache}}}
}

// legible fits a user's name in n characters, and escapes those that no font
// has, which would all be drawn as the same box.
func legible(name string, n int) string {
	var b strings.Builder
	for _, r := range format.Printable(format.Shorten(name, n)) {
		if hasGlyph(font.DefaultCache.Lookup(ownFont, 1).Face, r) || borrowedFont(r) != nil {
			b.WriteRune(r)
		} else {
			b.WriteString(format.Escape(r))
		}
	}
	return format.Shorten(b.String(), n)
}

// fitted cuts a line to a width.
func fitted(style text.Style, line string, width vg.Length) string {
	n := 240
	for n > 1 && style.Width(legible(line, n)) > width {
		n -= max(n/40, 1)
	}
	return legible(line, n)
}

func hasGlyph(f *sfnt.Font, r rune) bool {
	glyph, err := f.GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// systemFontPaths are where systems keep their Chinese, Japanese and Korean fonts.
func systemFontPaths() (patterns []string) {
	switch runtime.GOOS {
	case "windows":
		for _, name := range []string{"YuGothR.ttc", "msgothic.ttc", "msyh.ttc", "malgun.ttf"} {
			patterns = append(patterns, filepath.Join(os.Getenv("SystemRoot"), "Fonts", name))
		}
		return patterns
	case "darwin":
		return []string{"/System/Library/Fonts/Supplemental/Arial Unicode.ttf", "/System/Library/Fonts/Hiragino Sans GB.ttc", "/System/Library/Fonts/AppleSDGothicNeo.ttc"}
	}
	for _, name := range []string{"NotoSansCJK*-Regular.*", "DroidSansFallback*.ttf", "wqy-*.ttc"} {
		patterns = append(patterns, "/usr/share/fonts/*/"+name, "/usr/share/fonts/*/*/"+name)
	}
	return patterns
}

// systemFonts are opened when a name first needs one, and stay open: they are
// tens of megabytes each, so glyphs are read as they are drawn.
var systemFonts = sync.OnceValue(func() (fonts []*sfnt.Font) {
	for _, pattern := range systemFontPaths() {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if f := openFont(path); f != nil {
				fonts = append(fonts, f)
			}
		}
	}
	return fonts
})

func openFont(path string) *sfnt.Font {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	if collection, err := sfnt.ParseCollectionReaderAt(file); err == nil {
		if f, err := collection.Font(0); err == nil {
			return f
		}
	}
	file.Close()
	return nil
}

// borrowedFont returns a system font for r, or nil. It is only for scripts that
// can be drawn a character at a time, which Arabic and Devanagari cannot.
func borrowedFont(r rune) *sfnt.Font {
	const punctuation, katakanaEnd, wideForms, wideFormsEnd = 0x3000, 0x30ff, 0xff00, 0xffef
	if r < punctuation || r > katakanaEnd && (r < wideForms || r > wideFormsEnd) && !unicode.In(r, unicode.Han, unicode.Hangul, unicode.Bopomofo) {
		return nil
	}
	for _, f := range systemFonts() {
		if glyph, err := f.GlyphIndex(nil, r); err != nil || glyph == 0 {
			continue
		} else if _, _, err := f.GlyphBounds(nil, glyph, fixed.I(16), 0); err == nil { // plot panics on one that it cannot measure
			return f
		}
	}
	return nil
}

// mixedText draws a level line of text in several fonts.
type mixedText struct{ text.Plain }

type textRun struct {
	face font.Face
	text string
}

// runs gives each borrowed character a run of its own, as none needs kerning.
func (m mixedText) runs(line string, f font.Font) (runs []textRun) {
	own, from := m.Fonts.Lookup(f, f.Size), 0
	for i, r := range line {
		if borrowed := borrowedFont(r); borrowed != nil {
			runs = append(runs, textRun{own, line[from:i]}, textRun{font.Face{Font: f, Face: borrowed}, string(r)})
			from = i + len(string(r))
		}
	}
	return append(runs, textRun{own, line[from:]})
}

// Box implements [text.Handler].
func (m mixedText) Box(line string, f font.Font) (width, height, depth vg.Length) {
	for _, run := range m.runs(line, f) {
		width += run.face.Width(run.text)
	}
	extents := m.Extents(f)
	return width, extents.Ascent, extents.Descent
}

// Draw implements [text.Handler].
func (m mixedText) Draw(c vg.Canvas, line string, style text.Style, at vg.Point) {
	runs := m.runs(line, style.Font)
	if len(runs) == 1 || style.Rotation != 0 {
		m.Plain.Draw(c, line, style, at)
		return
	}
	c.SetColor(style.Color)
	at.X += vg.Length(style.XAlign) * style.Width(line)
	at.Y += vg.Length(style.YAlign)*style.Height(line) - m.Extents(style.Font).Ascent + style.Font.Size
	for _, run := range runs {
		c.FillString(run.face, at, run.text)
		at.X += run.face.Width(run.text)
	}
}
