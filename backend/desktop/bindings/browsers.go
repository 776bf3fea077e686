package bindings

type Browsers struct{ Deps }

func (s *Browsers) Unused() bool { return true }
