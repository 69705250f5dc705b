package document

// Parts returns the document as a donor whose whole text is never taken, for a merge that must keep its own comments
// and spellings.
func (d *Document) Parts() *Document {
	root, parts := *d.root, *d
	clear(root.digest[:])
	parts.root = &root
	return &parts
}
