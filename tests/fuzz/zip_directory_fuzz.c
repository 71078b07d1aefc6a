/* The directory of a zip, such as an APK. */
#include "formats/archive/zip_directory.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_vector stored_members members = { 0 };

	if (succeeded(zip_list_stored((struct bytes){ data, size }, &members)) && members.count)
		stored_member_is_whole(vector_last(&members));
	return 0;
}
