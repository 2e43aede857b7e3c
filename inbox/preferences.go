package inbox

// Preferences are what a user has chosen to hear of.
type Preferences struct {
	// Muted notices arrive already read, and are never sent on.
	Muted []Mute `json:"muted" doc:"Notices that arrive already read, and are never sent on."`
	// Email sends what stays unread by mail, where mail is set up.
	Email bool `json:"email" doc:"What stays unread is sent by mail, where mail is set up."`
}

// Mute names all of a source's notices, or those of one kind. Requests for
// approval cannot be muted.
type Mute struct {
	// Source is required.
	Source string `json:"source"`
	// Kind is empty for all of the source's kinds.
	Kind string `json:"kind,omitempty" doc:"Left out for all of the source's kinds."`
}

// PreferenceChange replaces the preferences that are not nil, and keeps the others.
type PreferenceChange struct {
	// Muted is the whole list, of up to 500.
	Muted []Mute `json:"muted,omitempty" doc:"The whole list, of up to 500. Left out, it stays as it is."`
	// Email is [Preferences.Email].
	Email *bool `json:"email,omitempty" doc:"Left out, it stays as it is."`
}
