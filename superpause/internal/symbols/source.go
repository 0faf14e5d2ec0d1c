package symbols

import (
	"cmp"
	"debug/dwarf"
	"iter"
	"path"
	"slices"
	"strings"
)

// source answers from DWARF. It reads a compilation unit when it is first asked
// about it, since a large game has thousands. What is damaged is left out.
type source struct {
	data  *dwarf.Data
	code  []unitSpan
	names map[dwarf.Offset]string // with their scopes, from the units read
}

type unitSpan struct {
	span
	*unit
}

type unit struct {
	entry *dwarf.Entry
	read  bool
	files []*dwarf.LineFile
	lines []line
	calls []call // each before those inlined into it
}

type line struct {
	span
	file   string
	number int
}

// call is one stretch of a function, or of an inlined copy of one.
type call struct {
	span
	entry *dwarf.Entry
}

// readSource takes what a file's DWARF method returns.
func readSource(data *dwarf.Data, err error) *source {
	s := &source{data: data, names: map[dwarf.Offset]string{}}
	if err != nil {
		return s
	}
	for r := s.data.Reader(); ; r.SkipChildren() {
		entry, err := r.Next()
		if entry == nil || err != nil {
			break
		}
		u := &unit{entry: entry}
		for _, code := range s.spans(entry) {
			s.code = append(s.code, unitSpan{code, u})
		}
	}
	slices.SortStableFunc(s.code, byStart)
	return s
}

func (s *source) spans(entry *dwarf.Entry) (spans []span) {
	ranges, _ := s.data.Ranges(entry)
	for _, r := range ranges {
		if r[0] != 0 && r[0] < r[1] { // the linker puts what it discards at 0
			spans = append(spans, span{r[0], r[1]})
		}
	}
	return spans
}

func (s *source) lookup(address uint64) []Frame {
	u, ok := find(s.code, address)
	if !ok {
		return nil
	}
	if !u.read {
		u.read = true
		s.readLines(u.unit)
		s.readCalls(u.unit)
	}
	at, _ := find(u.lines, address)
	var frames []Frame
	for _, c := range slices.Backward(u.calls) {
		if !c.holds(address) {
			continue
		}
		function, symbol := s.name(c.entry)
		frames = append(frames, Frame{function, u.path(at.file), at.number, s.firstLine(c.entry), symbol})
		if c.entry.Tag == dwarf.TagSubprogram {
			return frames
		}
		number, _ := c.entry.Val(dwarf.AttrCallLine).(int64)
		at = line{number: int(number)}
		if i, ok := c.entry.Val(dwarf.AttrCallFile).(int64); ok && i >= 0 && i < int64(len(u.files)) && u.files[i] != nil {
			at.file = u.files[i].Name
		}
	}
	return append(frames, Frame{File: u.path(at.file), Line: at.number})
}

// path resolves a file's name against the folder in which the unit was compiled.
func (u *unit) path(file string) string {
	if dir, _ := u.entry.Val(dwarf.AttrCompDir).(string); file != "" && !IsAbs(file) && IsAbs(dir) {
		return path.Join(dir, file)
	}
	return file
}

func (s *source) readLines(u *unit) {
	r, _ := s.data.LineReader(u.entry)
	if r == nil {
		return
	}
	var last, row dwarf.LineEntry
	for ; r.Next(&row) == nil; last = row {
		if last.File != nil && !last.EndSequence && last.Address < row.Address {
			u.lines = append(u.lines, line{span{last.Address, row.Address}, last.File.Name, last.Line})
		}
	}
	slices.SortStableFunc(u.lines, byStart)
	u.files = r.Files()
}

func (s *source) readCalls(u *unit) {
	r := s.data.Reader()
	r.Seek(u.entry.Offset)
	var scopes []string
	var parents []*dwarf.Entry
	for {
		entry, err := r.Next()
		if entry == nil || err != nil {
			return
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		scope := ""
		switch entry.Tag {
		case 0:
			scopes, parents = scopes[:max(0, len(scopes)-1)], parents[:max(0, len(parents)-1)]
		case dwarf.TagNamespace:
			scope = cmp.Or(name, "(anonymous namespace)") + "::"
		case dwarf.TagClassType, dwarf.TagStructType, dwarf.TagUnionType:
			scope = withoutArguments(cmp.Or(name, "{unnamed}")) + "::"
		case dwarf.TagSubprogram, dwarf.TagInlinedSubroutine:
			if name != "" {
				s.names[entry.Offset] = s.scope(scopes, parents) + withoutArguments(name)
			}
			for _, code := range s.spans(entry) {
				u.calls = append(u.calls, call{code, entry})
			}
		}
		if entry.Children {
			scopes, parents = append(scopes, scope), append(parents, entry)
		}
		if len(scopes) == 0 {
			return
		}
	}
}

// scope is what goes before a function's name. A lambda's begins with the function
// that it is written in.
func (s *source) scope(scopes []string, parents []*dwarf.Entry) string {
	for i, parent := range slices.Backward(parents) {
		if parent.Tag == dwarf.TagSubprogram {
			function, _ := s.name(parent)
			return function + "::" + strings.Join(scopes[i:], "")
		}
	}
	return strings.Join(scopes, "")
}

// withoutArguments drops a template's arguments, as readable does.
func withoutArguments(name string) string {
	if i := strings.IndexByte(name, '<'); i > 0 && !strings.HasPrefix(name, "operator") {
		return name[:i]
	}
	return name
}

// origins follows a copy of a function back to its declaration.
func (s *source) origins(entry *dwarf.Entry) iter.Seq[*dwarf.Entry] {
	const maxHops = 8 // a real chain has two or three; a damaged one may loop
	return func(yield func(*dwarf.Entry) bool) {
		r := s.data.Reader()
		for hops := 0; entry != nil && hops < maxHops && yield(entry); hops++ {
			origin, ok := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
			if !ok {
				return
			}
			r.Seek(origin)
			entry, _ = r.Next()
		}
	}
}

func (s *source) name(of *dwarf.Entry) (function, symbol string) {
	const attrMIPSLinkageName = 0x2007 // the usual one before DWARF 4
	for entry := range s.origins(of) {
		if linked, ok := cmp.Or(entry.Val(dwarf.AttrLinkageName), entry.Val(attrMIPSLinkageName)).(string); ok {
			return Readable(linked), linked
		}
		if name, ok := entry.Val(dwarf.AttrName).(string); ok {
			function, symbol = cmp.Or(s.names[entry.Offset], name), name
		}
	}
	return function, symbol
}

func (s *source) firstLine(of *dwarf.Entry) int {
	for entry := range s.origins(of) {
		if line, ok := entry.Val(dwarf.AttrDeclLine).(int64); ok {
			return int(line)
		}
	}
	return 0
}
