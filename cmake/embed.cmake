# Script behind loopcast_embed: writes FILES into OUTPUT as raw string literals.
set(rows "")
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  get_filename_component(name ${path} NAME)
  string(APPEND rows "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <vector>
#include \"common/embedded.hpp\"
namespace loopcast {
std::span<const EmbeddedFile> ${FUNCTION}() {
  static const std::vector<EmbeddedFile> files{
${rows}  };
  return files;
}
}
")
