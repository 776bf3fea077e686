package bindings

type Watches struct{ Deps }

func (s *Watches) Unused() bool { return true }
