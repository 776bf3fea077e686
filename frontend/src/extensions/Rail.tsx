import { showPage, useNavigation } from "../navigation/navigation";
import { useControls } from "./added";

/** The modules' buttons in the sidebar. */
export function Rail() {
  const buttons = useControls("rail");
  const open = useNavigation((state) => state.page);
  if (buttons.length === 0) return null;
  return (
    <div className="module-rail">
      {buttons.map(({ module, id, icon: Icon, label, note, page, run }) => {
        const current = open?.module === module && open.id === page;
        return (
          <button
            key={`${module}/${id}`}
            type="button"
            className="sidebar-line"
            aria-current={current}
            onClick={current ? () => showPage(null) : () => run()}
          >
            <Icon />
            <span className="grow truncate">{label}</span>
            {note && <span className="badge">{note}</span>}
          </button>
        );
      })}
    </div>
  );
}
