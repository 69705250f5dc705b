package walk

// Opener lets a walk go on inside strings that hold a document.
type Opener interface {
	// Open returns the site with the documents' values in place of their texts, and what turns a change to those
	// into a change to the text. It returns a nil function where the value is not a document.
	Open(Site) (Site, func(Change) Change)
}

// InDocument applies edit to the document that the string here holds, and reports whether it holds one.
func (s Site) InDocument(edit func(Site) Change) (Change, bool) {
	if s.Opener == nil || s.opened {
		return Change{}, false
	}
	inner, closing := s.Opener.Open(s)
	if closing == nil {
		return Change{}, false
	}
	inner.opened = true
	if change := edit(inner); change.Made() {
		return closing(change), true
	}
	return Change{}, true
}

// Inside applies edit to the document here, or if there is none to the site itself.
func (s Site) Inside(edit func(Site) Change) Change {
	if change, ok := s.InDocument(edit); ok {
		return change
	}
	return edit(s)
}

// IsDocument reports whether the value here is the whole of a document that has been opened.
func (s Site) IsDocument() bool { return s.opened }

// IsInDocument reports whether the site is a part of one.
func (s Site) IsInDocument() bool {
	return s.Holder != nil && (s.Holder.opened || s.Holder.IsInDocument())
}
