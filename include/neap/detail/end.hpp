// Undoes begin.hpp.
#ifdef _MSC_VER
#pragma warning(pop)
#endif

#pragma pop_macro("alloc")
#pragma pop_macro("count")
#pragma pop_macro("delete")
#pragma pop_macro("forward")
#pragma pop_macro("function")
#pragma pop_macro("global")
#pragma pop_macro("internal")
#pragma pop_macro("local")
#pragma pop_macro("max")
#pragma pop_macro("min")
#pragma pop_macro("move")
#pragma pop_macro("new")
#pragma pop_macro("offset_of")
#pragma pop_macro("slots")
#pragma pop_macro("swap")
