package page

import (
	"bytes"
	"encoding/json"
	"html/template"
)

// frame is what surrounds a page's content. Every page gets the same styles,
// navigation and charts from it.
type frame struct {
	Title string
	// Generator tells a page that has no manifest from a user's own file.
	Generator string
	// Style and Script are the page's own, beyond those of web/frame.
	Style  template.CSS
	Script template.JS
	// data is what the page's own script draws from, or nil.
	data *pageData
}

// write puts the template of that name, filled with content, into the frame.
func (f frame) write(w *bytes.Buffer, name string, content any) error {
	f.Style += template.CSS(concatenate("web/*.css", "web/frame/*.css"))
	f.Script = template.JS(concatenate("web/frame/*.js")) + f.Script
	if err := templates().ExecuteTemplate(w, "frame-top", f); err != nil {
		return err
	}
	if err := templates().ExecuteTemplate(w, name, content); err != nil {
		return err
	}
	if err := templates().ExecuteTemplate(w, "frame-bottom", f); err != nil {
		return err
	}
	if f.data != nil {
		// The data bypasses the template, which would hold several copies of its
		// megabytes. The encoder escapes "<", so no name can end the element.
		w.WriteString(`<script type="application/json" id="data">`)
		if err := json.NewEncoder(w).Encode(f.data); err != nil {
			return err
		}
		w.WriteString("</script>\n")
	}
	w.WriteString("</body>\n</html>\n")
	return nil
}
