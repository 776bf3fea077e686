package message

// Brought is a file that work brought back for the person. It is stored with the session that did the work, and no model gets it.
type Brought struct {
	Session int64  `json:"session"`
	Name    string `json:"name"`
	// File is the stored file's ID. Picture names a stored preview, or is "".
	File    string `json:"file"`
	Picture string `json:"picture,omitempty"`
}

// Brought lists the files of a report, or of a result that is stored in session. A preview follows its file.
func (m Message) Brought(session int64) (all []Brought) {
	if m.Report != nil {
		return m.Report.Files
	}
	for _, part := range m.Parts {
		if m.Role == Tool && part.File != nil {
			all = append(all, Brought{Session: session, Name: part.Source, File: part.File.ID})
		} else if part.Image != nil && len(all) > 0 {
			all[len(all)-1].Picture = part.Image.File
		}
	}
	return all
}
