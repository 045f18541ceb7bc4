# The opcode tables expand into a thousand functions. Following their variables for a debugger would
# double the time that they take to compile, so they get line numbers only.
$(call objects_of,$(OPCODE_TABLES)): FILE_FLAGS += $(if $(filter -g,$(CFLAGS)),-g1)
